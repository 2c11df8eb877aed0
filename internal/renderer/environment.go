package renderer

// Environment is the process's environment, as far as sources may see it. The zero value is empty.
type Environment struct {
	// Visible has the variables that sources see.
	Visible map[string]string
	// Hidden has the names of the other variables that are set. Reading one gives a missing value, never empty text.
	Hidden map[string]bool
	// Closed says that every variable that is not visible counts as hidden, set or not.
	Closed bool
}

// Hides reports whether reading a variable must give a missing value.
func (e Environment) Hides(name string) bool {
	_, visible := e.Visible[name]
	return !visible && (e.Closed || e.Hidden[name])
}
