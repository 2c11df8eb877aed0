// Package value adds to cty what the renderer needs of a value: why it is unknown, which of its bytes are
// protected, whether it fits the limits, and which source lines a text came from.
package value

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/internal/trace"
	"github.com/kubeplain/kubeplain/render"
)

// Context is what the evaluation of one input draws on. It belongs to one goroutine.
type Context struct {
	Options *renderer.Options
	Files   *rootfs.Files
	Budget  *budget.Budget
	// Dir is the root module's folder, against which relative paths resolve.
	Dir string
	// At is the place being evaluated, for the message of a limit.
	At render.Range
	// Used has the absolute paths of the files read.
	Used map[string]bool
	// OnFile, unless nil, is told of each file that is read or listed.
	OnFile func(path string)
	// Inputs are what the expression or step under way has read, in a traced run.
	Inputs trace.Inputs

	realDir string
	causes  map[causeKey]*Cause
	lines   map[textID]rendered.LineMap
}

// NewContext returns a context for the module in a folder.
func NewContext(options *renderer.Options, budget *budget.Budget, dir string) *Context {
	return &Context{
		Options: options,
		Files:   options.Files,
		Budget:  budget,
		Dir:     dir,
		Used:    map[string]bool{},
		causes:  map[causeKey]*Cause{},
		lines:   map[textID]rendered.LineMap{},
	}
}

// Run calls work, and returns the limit that ended it, at the place that was being evaluated.
func (c *Context) Run(work func()) *render.Diagnostic {
	limit := c.Budget.Run(work)
	if limit == nil {
		return nil
	}
	return new(render.Diagnose(limit, c.At, render.CodeLimit))
}

// Uncatchable ends the run if the error is a limit's, and otherwise returns it.
func (c *Context) Uncatchable(err error) error {
	if problem, ok := errors.AsType[*render.Diagnostic](err); ok && problem.Code == render.CodeLimit {
		c.Budget.Exceed(problem)
	}
	return err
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
		c.realDir = c.Files.Resolve(".", filepath.Clean(c.Dir))
	}
	return c.realDir
}

// Use records that a file takes part. The first use raises the limits by its size.
func (c *Context) Use(path string, size int) {
	path = c.Files.Abs(path)
	if !c.Used[path] {
		c.Used[path] = true
		c.Budget.Admit(size)
	}
}

// Touch tells [Context.OnFile] that a value depends on a file.
func (c *Context) Touch(path string) {
	c.Budget.Step()
	if c.OnFile != nil {
		c.OnFile(path)
	}
}

// ReadData reads a file that a module names, and returns its name for messages too.
func (c *Context) ReadData(path string) (name string, data []byte, err error) {
	path = c.Path(path)
	if data, err = c.Files.ReadData(path); err != nil {
		return "", nil, c.Uncatchable(err)
	}
	c.Use(path, len(data))
	c.Touch(path)
	return c.Files.Name(path), data, nil
}

// Safely runs an operation of cty, which reports some type errors by panicking.
func (c *Context) Safely(operation func() (cty.Value, error)) (result cty.Value, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			c.Budget.Step() // unwinds again if the panic was a limit's
			result = cty.DynamicVal
			err = fmt.Errorf("%v", reason)
		}
	}()
	return operation()
}
