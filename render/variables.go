package render

// VarFile is a variables file: YAML, JSON or, if its name ends in .tfvars, HCL.
type VarFile struct {
	Name string
	Text string
}

// Var is one value given as text.
type Var struct {
	Name  string
	Value string
}
