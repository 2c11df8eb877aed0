package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// maxCopiedNodes bounds what the copy operations of one patch add, since each can double the object. The server's own
// limit is 3 MiB.
const maxCopiedNodes = 500_000

var errNoTarget = errors.New("its path does not exist")

// Pointer returns the JSON pointer (RFC 6901) of a key under another pointer.
func Pointer(parent, key string) string {
	return parent + "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// JSON applies a JSON patch (RFC 6902). An error quotes nothing of the patch or the object.
func JSON(target, operations *manifest.Node) (*manifest.Node, error) {
	if !operations.Is(manifest.List) {
		return nil, errors.New("a JSON patch must be a list of operations")
	}
	// The holder gives the root a parent, so that the empty path needs no code of its own.
	document := jsonDocument{holder: manifest.NewMap(manifest.Field{Key: "", Value: target})}
	for i, operation := range operations.Items {
		if err := document.apply(operation); err != nil {
			return nil, fmt.Errorf("operation %d of the JSON patch fails: %w", i+1, err)
		}
	}
	return document.holder.Get(""), nil
}

type jsonDocument struct {
	holder *manifest.Node
	copied int
}

func (d *jsonDocument) apply(operation *manifest.Node) error {
	name := operation.Get("op").Str()
	value := operation.Get("value")
	if value == nil {
		value = new(manifest.Node).From(operation)
	}
	if name == "move" || name == "copy" {
		var err error
		value, err = d.take(operation.Get("from"), name == "move")
		if err != nil {
			return err
		}
	}
	at, err := d.locate(operation.Get("path"))
	if err != nil {
		return err
	}
	switch name {
	case "add", "move", "copy":
		return at.add(value)
	case "remove":
		return at.remove()
	case "replace":
		return at.replace(value)
	case "test":
		if found := at.get(); !value.Equal(found) && (found != nil || value.Kind != manifest.Null) {
			return errors.New("the value is not the one that it tests for")
		}
		return nil
	}
	return errors.New("op must be add, remove, replace, move, copy or test")
}

// take returns the value of a move or a copy.
func (d *jsonDocument) take(from *manifest.Node, move bool) (*manifest.Node, error) {
	at, err := d.locate(from)
	if err != nil {
		return nil, err
	}
	value := at.get()
	if value == nil && (move || at.parent.Kind == manifest.List) {
		return nil, errNoTarget
	}
	if value == nil {
		return new(manifest.Node).From(from), nil // the server copies a key that a map lacks as null
	}
	if move {
		err = at.remove()
	} else {
		value = value.Clone()
	}
	value.Walk(func(node *manifest.Node) {
		node.Defaulted = false
		d.copied++
	})
	if d.copied > maxCopiedNodes {
		return nil, errors.New("it copies more than a server allows")
	}
	return value, err
}

// slot is a place in a map or list, which may be empty.
type slot struct {
	parent *manifest.Node
	key    string
	depth  int
	// path is the pointer that led here, whose marks a new key takes on.
	path *manifest.Node
}

func (d *jsonDocument) locate(path *manifest.Node) (slot, error) {
	if !path.Is(manifest.String) || path.Text != "" && path.Text[0] != '/' {
		return slot{}, errors.New("its path must be text that starts with /")
	}
	at := slot{parent: d.holder, path: path}
	for _, token := range strings.Split(path.Text, "/")[1:] {
		at.parent = at.get()
		if !at.parent.Is(manifest.Map) && !at.parent.Is(manifest.List) {
			return slot{}, errNoTarget
		}
		at.key = strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
		at.depth++
	}
	return at, nil
}

// index reads the key as one of count positions. As on the server, a negative one counts from the end.
func (s slot) index(count int) (int, bool) {
	index, err := strconv.Atoi(s.key)
	if index < 0 {
		index += count
	}
	return index, err == nil && index >= 0 && index < count
}

func (s slot) get() *manifest.Node {
	if index, ok := s.index(len(s.parent.Items)); ok {
		return s.parent.Items[index]
	}
	return s.parent.Get(s.key)
}

func (s slot) add(value *manifest.Node) error {
	if err := budget.Nest(s.depth + depthOf(value)); err != nil {
		return err
	}
	s.parent.Marks |= s.path.Marks
	s.parent.Defaulted = false
	if s.parent.Kind == manifest.Map {
		s.parent.Set(s.key, value)
		return nil
	}
	if s.key == "-" {
		s.key = "-1"
	}
	index, ok := s.index(len(s.parent.Items) + 1)
	if !ok {
		return errNoTarget
	}
	s.parent.Items = slices.Insert(s.parent.Items, index, value)
	return nil
}

// replace, as on the server, also sets a key that a map lacks.
func (s slot) replace(value *manifest.Node) error {
	if s.parent.Kind == manifest.List {
		if err := s.remove(); err != nil {
			return err
		}
	}
	return s.add(value)
}

func (s slot) remove() error {
	if index, ok := s.index(len(s.parent.Items)); ok {
		s.parent.Items = slices.Delete(s.parent.Items, index, index+1)
	} else if s.parent.Delete(s.key) == nil {
		return errNoTarget
	}
	return nil
}

func depthOf(node *manifest.Node) int {
	deepest := 0
	for _, item := range node.Items {
		deepest = max(deepest, depthOf(item))
	}
	for _, field := range node.Fields {
		deepest = max(deepest, depthOf(field.Value))
	}
	return 1 + deepest
}
