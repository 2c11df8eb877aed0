package supplied

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// stateFile has the fields of a state file, of `show -json` and of `show -json PLAN`.
type stateFile struct {
	Version       int             `json:"version"`
	FormatVersion string          `json:"format_version"`
	Encrypted     string          `json:"encrypted_data"`
	Resources     []stateResource `json:"resources"`
	Values        shownValues     `json:"values"`
	Planned       shownValues     `json:"planned_values"`
	Prior         struct {
		Values shownValues `json:"values"`
	} `json:"prior_state"`
	Variables     map[string]struct{ Value any }
	Configuration struct {
		Root struct {
			Variables map[string]struct{ Default any }
		} `json:"root_module"`
	}
}

type stateResource struct {
	Module, Mode, Type, Name string
	Provider                 string
	Instances                []struct {
		Key        any            `json:"index_key"`
		Deposed    string         `json:"deposed"`
		Attributes map[string]any `json:"attributes"`
		Sensitive  [][]struct {
			Value any `json:"value"`
		} `json:"sensitive_attributes"`
	}
}

type shownValues struct {
	Root shownModule `json:"root_module"`
}

type shownModule struct {
	Address   string
	Children  []shownModule `json:"child_modules"`
	Resources []struct {
		Mode, Type, Name string
		Provider         string `json:"provider_name"`
		Index            any
		Deposed          string `json:"deposed_key"`
		Values           map[string]any
		Sensitive        any `json:"sensitive_values"`
	}
}

// stateReader gathers the instances of each resource.
type stateReader struct {
	context   *value.Context
	file      string
	listed    *Instances
	resources map[string]*instances
	order     []*instances
}

type instances struct {
	path    []string
	counted bool
	byKey   map[string]cty.Value
	single  cty.Value
}

// AddState adds the attributes of each resource and data source in a state.
func (s *Values) AddState(c *value.Context, file render.VarFile) {
	c.At = render.Range{File: file.Name}
	c.Budget.Admit(len(file.Text))
	state, err := parseState(file)
	if err != nil {
		s.Problems = append(s.Problems, render.Diagnose(err, c.At, render.CodeSyntax))
		return
	}
	reader := stateReader{context: c, file: file.Name, listed: &s.Instances, resources: map[string]*instances{}}
	for _, resource := range state.Resources {
		reader.addStored(resource)
	}
	// A plan's values win over those before it, but lack data sources that are already read.
	for _, values := range []shownValues{state.Values, state.Prior.Values, state.Planned} {
		reader.addShown(values.Root)
	}
	for _, resource := range reader.order {
		s.Addresses.set("", resource.path, resource.value())
	}
	s.Planned = map[string]Variable{}
	for name, variable := range state.Variables {
		if !reflect.DeepEqual(variable.Value, state.Configuration.Root.Variables[name].Default) {
			_, isText := variable.Value.(string) // a plan keeps the text of a flag as it is
			s.Planned[name] = Variable{Value: c.FromData(variable.Value), Raw: isText, Source: file.Name}
		}
	}
}

func parseState(file render.VarFile) (state stateFile, err error) {
	decoder := json.NewDecoder(strings.NewReader(file.Text))
	decoder.UseNumber()
	err = decoder.Decode(&state)
	// No line is named, for a quoted line of a state may hold secrets.
	refusal := render.Errorf(render.Range{File: file.Name}, render.CodeSyntax,
		"the file is neither a state of version 4 nor the output of `show -json`").
		WithHint("write it with `terraform state pull` or `terraform show -json`")
	switch {
	case state.Encrypted != "":
		refusal.Message = "the state is encrypted"
	case errors.As(err, new(*json.SyntaxError)):
		refusal.Message = "the state is not valid JSON"
	case err == nil && (state.Version == 4 || state.FormatVersion != ""):
		return state, nil
	}
	return state, refusal
}

func (r *stateReader) addStored(resource stateResource) {
	for _, instance := range resource.Instances {
		if instance.Deposed != "" {
			continue
		}
		for name, attribute := range instance.Attributes {
			instance.Attributes[name] = untyped(attribute)
		}
		v := r.context.FromData(instance.Attributes)
		for _, steps := range instance.Sensitive {
			path := make([]string, len(steps))
			for i, step := range steps {
				path[i] = keyText(untyped(step.Value))
			}
			v = r.concealAt(v, path)
		}
		id := identity{resource.Module, resource.Mode, resource.Type, resource.Name, instance.Key, resource.Provider}
		r.add(id, v)
	}
}

// untyped unwraps a value that a state stores with its type, because the schema leaves that open.
func untyped(data any) any {
	pair, _ := data.(map[string]any)
	inner, hasValue := pair["value"]
	if !hasValue || len(pair) != 2 {
		return data
	}
	_, isCollection := pair["type"].([]any)
	if isCollection || slices.Contains([]string{"string", "number", "bool", "dynamic"}, keyText(pair["type"])) {
		return inner
	}
	return data
}

func keyText(key any) string {
	if number, ok := key.(json.Number); ok {
		return number.String()
	}
	text, _ := key.(string)
	return text
}

func (r *stateReader) addShown(module shownModule) {
	for _, resource := range module.Resources {
		if resource.Deposed == "" {
			v := r.concealShown(r.context.FromData(resource.Values), resource.Sensitive)
			r.add(identity{
				module:       module.Address,
				mode:         resource.Mode,
				resourceType: resource.Type,
				name:         resource.Name,
				key:          resource.Index,
				provider:     resource.Provider,
			}, v)
		}
	}
	for _, child := range module.Children {
		r.addShown(child)
	}
}

// concealShown follows a mask that has the value's shape, with true at each sensitive part.
func (r *stateReader) concealShown(v cty.Value, mask any) cty.Value {
	switch mask := mask.(type) {
	case bool:
		if mask {
			return r.context.Conceal(v)
		}
	case map[string]any:
		return r.mapParts(v, func(step string, part cty.Value) cty.Value { return r.concealShown(part, mask[step]) })
	case []any:
		return r.mapParts(v, func(step string, part cty.Value) cty.Value {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(mask) {
				return r.concealShown(part, mask[i])
			}
			return part
		})
	}
	return v
}

func (r *stateReader) concealAt(v cty.Value, path []string) cty.Value {
	if len(path) == 0 {
		return r.context.Conceal(v)
	}
	return r.mapParts(v, func(step string, part cty.Value) cty.Value {
		if step != path[0] {
			return part
		}
		return r.concealAt(part, path[1:])
	})
}

func (r *stateReader) mapParts(v cty.Value, change func(step string, part cty.Value) cty.Value) cty.Value {
	if v.IsMarked() || v.IsNull() || !v.CanIterateElements() {
		return v
	}
	if v.Type().IsObjectType() {
		fields := v.AsValueMap()
		for name, field := range fields {
			fields[name] = change(name, field)
		}
		return cty.ObjectVal(fields)
	}
	items := v.AsValueSlice()
	for i, item := range items {
		items[i] = change(strconv.Itoa(i), item)
	}
	return cty.TupleVal(items)
}

func (r *stateReader) add(id identity, v cty.Value) {
	r.listed.add(id, v, r.file)
	var path []string
	if id.module != "" {
		path = splitAddress(id.module)
	}
	if id.mode == "data" {
		path = append(path, id.mode)
	}
	path = append(path, id.resourceType, id.name)
	address := strings.Join(path, "\x00")
	resource := r.resources[address]
	if resource == nil {
		resource = &instances{path: path, byKey: map[string]cty.Value{}}
		r.resources[address] = resource
		r.order = append(r.order, resource)
	}
	_, resource.counted = id.key.(json.Number)
	if id.key == nil {
		resource.single = v
	} else {
		resource.byKey[keyText(id.key)] = v
	}
}

// value returns the resource as an expression sees it: a list for count and a map for for_each.
func (i *instances) value() cty.Value {
	if len(i.byKey) == 0 {
		return i.single
	}
	var items []cty.Value
	for n := range len(i.byKey) {
		if item, found := i.byKey[strconv.Itoa(n)]; found && i.counted {
			items = append(items, item)
		}
	}
	if len(items) < len(i.byKey) {
		return cty.ObjectVal(i.byKey)
	}
	return cty.TupleVal(items)
}
