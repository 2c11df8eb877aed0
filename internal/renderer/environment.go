package renderer

// Environment is the process's environment, as far as sources may see it. The zero value is empty.
type Environment struct {
	// Visible has the variables that sources see.
	Visible map[string]string
	// Hidden has the names of the other variables that are set. Reading one gives a missing value, never empty text.
	Hidden map[string]bool
	// Closed says that the caller wants no settings from the environment, so a hidden TF_VAR_x counts as not set.
	Closed bool
}

// Hides reports whether reading a variable must give a missing value.
func (e Environment) Hides(name string) bool {
	_, visible := e.Visible[name]
	return !visible && e.Hidden[name]
}
