package modules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/helm"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/shlex"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// releaseValues merges values_files, values and set_values, and returns the paths of those files too.
func releaseValues(run *task.Run, world *World) (values *helm.Values, files []string) {
	values = helm.NewValues(world.session.Budget())
	for name := range strings.SplitSeq(strings.Join(run.Texts("values_files"), ","), ",") {
		if strings.Contains(name, render.PlaceholderPrefix) {
			values.AddUnknown(manifest.NewString(name).At(optionPlace(run, "values_files")))
		} else if name != "" {
			path, document := readBesidePlaybook(run, world, name)
			files = append(files, path)
			for _, problem := range values.MergeText(&document) {
				if problem.Severity == render.Error {
					py.Check(&problem)
				}
			}
		}
	}
	py.Check(values.Merge(inlineValues(run, world)))
	for _, setter := range releaseSetters(run, world, values) {
		py.Check(values.Set(setter))
	}
	return values, files
}

// readBesidePlaybook reads a file as helm would, which runs in the playbook's folder and searches nowhere.
func readBesidePlaybook(run *task.Run, world *World, name string) (string, rendered.Document) {
	disk := world.Disk
	path := disk.Join(run.Templar.Paths.Base, name)
	if world.session.Written[disk.onHost(name)] != nil {
		path = disk.onHost(name)
	}
	if disk.isUnknown(path) {
		disk.unknownContent(run, path, "a task that is not run makes or edits it").Trip()
	}
	if written := world.session.Written[path]; written != nil && written.Missing != nil && written.Text != "" {
		releasePart(run, written.Missing, render.ShapeAny)
		return path, written.Document
	}
	return path, world.session.ReadDocument(path)
}

// inlineValues returns the option values as Helm reads it from the file that the module writes.
func inlineValues(run *task.Run, world *World) *manifest.Node {
	names := []string{"release_values", "values"}
	var read []rendered.Document
	world.session.OnRead = func(document rendered.Document) { read = append(read, document) }
	defer func() { world.session.OnRead = nil }()
	v := releasePart(run, run.MarkedArgument(names...), render.ShapeMap)
	source := writtenObject{node: run.ArgumentNode(names...), lines: rendered.FromFile(run.Task.At.File, "").Lines}
	if v == nil && isNullOption(run, names) {
		py.Fail("values must be a dictionary, not null")
	}
	if text, isText := py.Plain(v).(string); isText && !strings.HasPrefix(text, render.PlaceholderPrefix) {
		v = run.Templar.Mark(dictionaryOf(run, text), run.Templar.MarksIn(v))
	}
	if looked := objectsIn(run, read); len(source.node.Keys) == 0 && len(looked) == 1 {
		source = looked[0]
	}
	root := treeOf(run, v, source.node, source.lines)
	root.Walk(retype)
	return root
}

// isNullOption tells an option that is null from one that is absent or omitted.
func isNullOption(run *task.Run, names []string) bool {
	raw := run.RawArgument(names...)
	if raw != nil {
		return !templar.IsOmit(run.Templar.Value(raw))
	}
	return slices.ContainsFunc(names, func(name string) bool { return run.Task.Args.Has(name) })
}

// dictionaryOf reads a text as a module does that wants a dictionary: as JSON or Python, or as name=value pairs.
func dictionaryOf(run *task.Run, text string) *py.Dict {
	if strings.HasPrefix(text, "{") {
		for _, isJSON := range []bool{true, false} {
			v, _ := templar.PythonLiteral(text, isJSON, run.Templar.Budget().Limits())
			if dictionary, ok := v.(*py.Dict); ok {
				return dictionary
			}
		}
	}
	pairs := &py.Dict{}
	words, _ := shlex.SplitAt(text, ", ")
	for _, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		if !isPair || strings.HasPrefix(text, "{") {
			pairs = &py.Dict{}
			break
		}
		pairs.Set(name, value)
	}
	if pairs.Len() == 0 {
		py.Check(render.Errorf(run.Task.At, render.CodeEvaluation, "values must be a dictionary, and this is text").
			WithHint("pass YAML text through from_yaml"))
	}
	return pairs
}

// retype changes the texts and keys that PyYAML writes without quotes, and that Helm takes for booleans or numbers.
func retype(node *manifest.Node) {
	if other := rereadByHelm(node.Str()); other != nil {
		node.Kind = other.Kind
		node.Text = other.Text
	}
	for _, field := range slices.Clone(node.Fields) {
		if other := rereadByHelm(field.Key); other != nil {
			node.Set(other.Text, node.Delete(field.Key))
		}
	}
}

func rereadByHelm(text string) *manifest.Node {
	switch text {
	case "y", "Y":
		return manifest.NewBool(true)
	case "n", "N":
		return manifest.NewBool(false)
	}
	if number := manifest.NewNumber(text); number != nil && py.Is[string](pyyaml.Plain(text)) {
		return number
	}
	return nil
}

var setTypes = map[string]helm.SetType{
	"json":    helm.SetJSON,
	"raw":     helm.SetAuto,
	"string":  helm.SetString,
	"file":    helm.SetFile,
	"literal": helm.SetLiteral,
}

// releaseSetters returns set_values in the order in which helm applies them.
func releaseSetters(run *task.Run, world *World, values *helm.Values) (setters []helm.Setter) {
	readFile := func(name string) (*manifest.Node, error) {
		_, document := readBesidePlaybook(run, world, name)
		return run.Templar.ToNode(run.Templar.MarkText(document.Text, document.Spans), document.Source(1)), nil
	}
	entries := releasePart(run, run.MarkedArgument("set_values"), render.ShapeList)
	for i, entry := range task.Listed(entries) {
		at := render.Range{File: run.Task.At.File, Line: itemNode(run.ArgumentNode("set_values"), i).Line}
		if text, isText := py.Plain(entry).(string); isText && strings.HasPrefix(text, render.PlaceholderPrefix) {
			values.AddUnknown(manifest.NewString(text).At(at))
			continue
		}
		options := py.AsDict(entry)
		typeName := cmp.Or(run.Spell(py.Plain(task.Raw(options, "value_type"))), "raw")
		setType, isKnown := setTypes[typeName]
		if !isKnown {
			py.Check(render.Errorf(at, render.CodeEvaluation, "value_type must be raw, string, json, file or literal"))
		}
		setter := parseSetter(task.Raw(options, "value"), setType, at)
		if setter.Name == nil {
			values.AddUnknown(setter.Value)
			continue
		}
		setter.ReadFile = readFile
		setters = append(setters, setter)
	}
	slices.SortStableFunc(setters, func(a, b helm.Setter) int { return cmp.Compare(a.Type, b.Type) })
	return setters
}

// parseSetter takes a value through the module's command line, which has quotes around all but a raw one. The name
// is nil if a placeholder stands for all.
func parseSetter(v py.Value, setType helm.SetType, at render.Range) helm.Setter {
	text, _ := py.Plain(v).(string)
	line := text
	if setType != helm.SetAuto {
		line = "'" + text + "'"
	}
	words, closed := shlex.Split(line)
	if !closed || len(words) != 1 {
		py.Check(render.Errorf(at, render.CodeEvaluation,
			"the module cannot pass this entry of set_values as one word").
			WithHint("it splits its command line as a shell does; for a value with spaces, set value_type: string"))
	}
	name, value, isPair := strings.Cut(words[0], "=")
	setter := helm.Setter{Type: setType, Name: manifest.NewString(name).At(at), Value: manifest.NewString(value).At(at)}
	for _, span := range py.SpansOf(v, len(text)) {
		setter.Value.Mark(span.Marks)
		if span.Start < strings.IndexByte(text, '=') {
			setter.Name.Mark(span.Marks)
		}
	}
	switch {
	case isPair:
		return setter
	case !strings.Contains(name, render.PlaceholderPrefix):
		py.Check(render.Errorf(at, render.CodeEvaluation, "the value of an entry of set_values must be name=value"))
	}
	return helm.Setter{Value: manifest.NewString(name).From(setter.Value)}
}
