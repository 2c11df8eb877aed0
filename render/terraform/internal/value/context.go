// Package value adds to cty what the renderer needs of a value: why it is unknown, whether it is sensitive, what
// it costs to work on, and which source lines a text came from.
package value

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
)

// Context is what the evaluation of one input draws on. It belongs to one goroutine.
type Context struct {
	*renderer.Options
	Budget *budget.Budget
	// Dir is the root module's folder, against which relative paths resolve.
	Dir string
	// At is the place being evaluated, for the message of a limit.
	At render.Range
	// Used has the absolute paths of the files read.
	Used map[string]bool

	// crowding is the most items that have shared a hash with another. cty hashes only ten digits of a number, and
	// compares such items in pairs whenever it copies their set.
	crowding int
	realDir  string
	causes   map[causeKey]*Cause
	lines    map[textID]rendered.LineMap
}

// NewContext returns a context for the module in a folder.
func NewContext(options *renderer.Options, budget *budget.Budget, dir string) *Context {
	return &Context{
		Options: options, Budget: budget, Dir: dir,
		Used: map[string]bool{}, causes: map[causeKey]*Cause{}, lines: map[textID]rendered.LineMap{},
	}
}

// halt unwinds the evaluation when a limit is passed, which no construct of the language may catch.
type halt struct{ err error }

// Run calls work, and returns the limit that ended it, if one did. The methods that charge work only inside it.
func (c *Context) Run(work func()) (limit *render.Diagnostic) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case halt:
			limit = new(render.Diagnose(reason.err, c.At, render.CodeLimit))
		default:
			panic(reason)
		}
	}()
	work()
	return nil
}

// Check ends the run if the budget gave an error.
func (c *Context) Check(err error) {
	if err != nil {
		panic(halt{err})
	}
}

// Uncatchable ends the run if the error is a limit's, and otherwise returns it.
func (c *Context) Uncatchable(err error) error {
	if err != nil && render.Diagnose(err, render.Range{}, "").Code == render.CodeLimit {
		c.Check(err)
	}
	return err
}

// Step charges steps of work.
func (c *Context) Step(n int) { c.Check(c.Budget.ChargeStep(n)) }

// Alloc charges for a value of this many bytes, and for the work of writing it.
func (c *Context) Alloc(bytes int) {
	c.Check(c.Budget.Alloc(bytes))
	c.Step(bytes / bytesPerStep)
}

// Path resolves a path that a module names.
func (c *Context) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Base(path), path)
}

// Base returns the folder against which a relative path resolves. Terraform runs in the root module's folder, so
// ".." leads to its real parent, even if a link named it.
func (c *Context) Base(path string) string {
	if !strings.HasPrefix(filepath.Clean(path), "..") {
		return c.Dir
	}
	if c.realDir == "" {
		c.realDir = c.Resolve(".", filepath.Clean(c.Dir))
	}
	return c.realDir
}

// Resolve is [rootfs.Files.Resolve] within the budget.
func (c *Context) Resolve(dir, path string) string {
	depth := 1 + strings.Count(path, "/")
	c.Step(FileSteps * depth * depth)
	return c.Files.Resolve(dir, path)
}

// Access charges for reaching a file, which opens each folder on the way.
func (c *Context) Access(path string) {
	c.Step(FileSteps + FileSteps/3*strings.Count(c.Files.Name(path), "/"))
}

// ReadData reads a file that a module names, and returns its name for messages too.
func (c *Context) ReadData(path string) (name string, data []byte, err error) {
	path = c.Path(path)
	c.Access(path)
	if data, err = c.Files.ReadData(path); err != nil {
		return "", nil, c.Uncatchable(err)
	}
	c.Alloc(len(data))
	c.Used[c.Files.Abs(path)] = true
	return c.Files.Name(path), data, nil
}

// Safely runs an operation of cty, which reports some misfits by panicking.
func Safely(operation func() (cty.Value, error)) (result cty.Value, err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case halt:
			panic(reason)
		default:
			result, err = cty.DynamicVal, fmt.Errorf("%v", reason)
		}
	}()
	return operation()
}
