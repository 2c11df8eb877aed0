package manifest

// Policy is how a source has an object applied, which the object itself does not say.
type Policy struct {
	// Wave orders objects: each comes after all that it depends on, counting from 0.
	Wave int
	// ServerSide asks for server-side apply.
	ServerSide bool
	// Keep says that the object is never deleted.
	Keep bool
	// CreateOnly says that the object is never changed once it is there.
	CreateOnly bool
	// Ignored has the paths whose values the cluster may change. Each is a list of keys, and of indexes as text.
	Ignored [][]string
	// Settings names the source's arguments that the fields above stand for, and Others those that none does.
	Settings []string
	Others   []string
}
