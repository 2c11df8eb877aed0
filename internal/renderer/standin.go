package renderer

import "github.com/kubeplain/kubeplain/render"

// StandIn is a Jinja expression that answers for a plugin that is never run.
type StandIn struct {
	// Kind is filter, test or lookup.
	Kind       string
	Name       string
	Expression string
	At         render.Range
}
