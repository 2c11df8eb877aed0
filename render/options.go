package render

// Options are the settings that all renderers share. They do not change during a run.
type Options struct {
	Files *Files
	// VarFiles are variable files in rising precedence.
	VarFiles []VarFile
	// Vars are single values in rising precedence. They win over VarFiles.
	Vars []Var
	// Defaults are variable files in rising precedence, below every other source of values.
	Defaults []VarFile
	// Env is the environment that sources see. It is nil when the environment is hidden.
	Env map[string]string
	// Placeholders writes [Unknown.Placeholder] for each unknown value and goes on.
	Placeholders bool
	// Secrets collects the values that messages must not show.
	Secrets *Secrets
}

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
