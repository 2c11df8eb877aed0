package helm

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// SetType says how the values of a [Setter] are read. Helm applies its flags in the order of these constants.
type SetType uint8

// The types.
const (
	SetJSON SetType = iota
	SetAuto
	SetString
	SetFile
	SetLiteral
)

// The limits of Helm 3's parser.
const (
	maxIndex = 65536
	maxDots  = 30
)

// Setter is the argument of one --set, or of one of its kin: a.b[0]=x,c={y,z}.
type Setter struct {
	Type SetType
	// Name and Value are joined by an equals sign.
	Name  *manifest.Node
	Value *manifest.Node
	// Helm2 asks for Helm 2's parser, which version 3 of the Terraform provider links.
	Helm2 bool
	// ReadFile gives the content of a file under [SetFile].
	ReadFile func(path string) (*manifest.Node, error)
}

// Set parses a setter into the values. Its errors quote no part of the value, which may be a secret.
func (v *Values) Set(setter Setter) error {
	p := &setParser{Setter: setter, values: v, text: setter.Name.Text + "=" + setter.Value.Text}
	for !p.atEnd() {
		if err := p.pair(); err != nil {
			problem := render.Diagnose(err, setter.Value.Range(), render.CodeEvaluation)
			problem.Message = "Helm cannot set " + shown(setter.Name) + ": " + problem.Message
			return &problem
		}
	}
	return nil
}

var errNoValue = render.Errorf(render.Range{}, render.CodeEvaluation, "a key has no value").
	WithHint(`a comma starts another name=value pair; write \, for a comma in a value`)

// setParser reads one setter.
type setParser struct {
	Setter
	values   *Values
	text     string
	position int
}

// pathStep is a key of a map, or an index of a list.
type pathStep struct {
	key     string
	index   int
	isIndex bool
	marks   rendered.Marks
}

func (p *setParser) atEnd() bool { return p.position >= len(p.text) }

// until reads up to one of some characters, which it passes and returns. That is 0 at the end of the text.
func (p *setParser) until(stops string) (string, byte) {
	var read strings.Builder
	for !p.atEnd() {
		c := p.text[p.position]
		p.position++
		switch {
		case strings.IndexByte(stops, c) >= 0:
			return read.String(), c
		case c != '\\' || p.Type == SetLiteral:
			read.WriteByte(c)
		case !p.atEnd():
			read.WriteByte(p.text[p.position])
			p.position++
		}
	}
	return read.String(), 0
}

// skip passes a character if it is next.
func (p *setParser) skip(c byte) bool {
	isNext := !p.atEnd() && p.text[p.position] == c
	if isNext {
		p.position++
	}
	return isNext
}

func (p *setParser) pair() error {
	path, isComplete, err := p.path()
	if err != nil {
		return err
	}
	if !isComplete {
		return p.store(p.values.Root, path, nil, true)
	}
	isCutShort := p.atEnd() && p.Type != SetJSON && p.Type != SetLiteral && !path[len(path)-1].isIndex
	value, err := p.value()
	if err != nil {
		return err
	}
	return p.store(p.values.Root, path, value, isCutShort)
}

// path reads up to the equals sign. Helm accepts a path that the end of the text cuts off after a dot or bracket.
func (p *setParser) path() (path []pathStep, isComplete bool, err error) {
	stops := "=[.,"
	if p.Type == SetLiteral {
		stops = "=[."
	}
	dots := 0
	for {
		p.values.budget.Descend(len(path))
		key, stop := p.until(stops)
		switch {
		case stop == 0 && key == "":
			return append(path, pathStep{}), false, nil
		case stop == 0 || stop == ',':
			return nil, false, errNoValue
		case stop == '.':
			dots++
		}
		if dots > maxDots && !p.Helm2 {
			return nil, false, fmt.Errorf("a name has more than %d dots", maxDots)
		}
		path = append(path, pathStep{key: key, marks: p.marksSoFar()})
		for stop == '[' {
			p.values.budget.Descend(len(path))
			var index int
			if index, stop, err = p.index(); err != nil {
				return nil, false, err
			}
			path = append(path, pathStep{index: index, isIndex: true, marks: p.marksSoFar()})
		}
		if stop != '.' {
			return path, stop == '=', nil
		}
	}
}

// marksSoFar returns the marks of a key that ends here. After a comma, keys come from the value.
func (p *setParser) marksSoFar() rendered.Marks {
	if p.position > len(p.Name.Text)+1 {
		return p.Name.Marks | p.Value.Marks
	}
	return p.Name.Marks
}

// index reads an index, its closing bracket and the character after that.
func (p *setParser) index() (index int, next byte, err error) {
	digits, stop := p.until("]")
	index, err = strconv.Atoi(digits)
	switch {
	case stop == 0 || err != nil || index < 0:
		return 0, 0, errors.New("an index must be a number from 0 up, in brackets")
	case index > maxIndex && !p.Helm2:
		return 0, 0, fmt.Errorf("an index is above %d", maxIndex)
	}
	between, next := p.until("=[.")
	if between != "" {
		return 0, 0, errors.New("an index is followed by text, with no dot between")
	}
	return index, next, nil
}

// store puts a value, which may be nil, at a path below a map or list. isCutShort says that the text ends before the
// value of a key; Helm 3's parser then loses the new items on the way.
func (p *setParser) store(parent *manifest.Node, path []pathStep, value *manifest.Node, isCutShort bool) error {
	step := path[0]
	child := value
	if len(path) > 1 {
		existing, err := p.descend(parent, step, path[1])
		if err != nil {
			return err
		}
		child = existing
		if existing == nil {
			child = p.container(path[1])
		}
		if err := p.store(child, path[1:], value, isCutShort); err != nil {
			return err
		}
		isEmpty := child.Kind == manifest.Map && len(child.Fields) == 0
		if isEmpty && !step.isIndex && (p.Helm2 || !isCutShort) {
			return errors.New("a name has an empty part")
		}
		isLost := step.isIndex && isCutShort && !p.Helm2
		if isEmpty && !step.isIndex || isLost && (step.index >= len(parent.Items) || child.Kind == manifest.List) {
			return nil
		}
	}
	switch {
	case child == nil:
	case step.isIndex:
		p.values.budget.ReserveEach(step.index, nodeSize)
		for len(parent.Items) <= step.index {
			p.values.budget.Step()
			parent.Items = append(parent.Items, (&manifest.Node{}).At(p.Value.Range()))
		}
		parent.Items[step.index] = child
	case step.key != "":
		p.values.assign(parent, step.key, child)
	}
	markKeys(parent, step.marks)
	return nil
}

// nodeSize is roughly the bytes of a node.
const nodeSize = 96

func (p *setParser) container(next pathStep) *manifest.Node {
	if next.isIndex {
		return manifest.NewList().At(p.Value.Range())
	}
	return manifest.NewMap().At(p.Value.Range())
}

// descend returns the map or list in which the next step goes on, or nil if a new one is to take the place.
func (p *setParser) descend(parent *manifest.Node, step, next pathStep) (*manifest.Node, error) {
	var existing *manifest.Node
	if !step.isIndex {
		existing = p.values.find(parent, step.key)
	} else if step.index < len(parent.Items) {
		existing = parent.Items[step.index]
	}
	wanted := manifest.Map
	if next.isIndex {
		wanted = manifest.List
	}
	switch {
	case existing.Is(wanted):
		return existing, nil
	case existing == nil || existing.Marks.Has(rendered.Placeholder):
		return nil, nil
	case step.isIndex && (wanted == manifest.Map || existing.Kind == manifest.Null):
		return nil, nil
	}
	problem := render.Errorf(render.Range{}, render.CodeEvaluation,
		"the name leads through a %s, where it needs a %s", existing.Kind, wanted)
	problem.Notes = []render.Note{{Message: "that value is set here", Range: existing.Range()}}
	return nil, problem
}
