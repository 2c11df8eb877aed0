package modules

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/secret"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/task"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// readDefinitions returns the objects that a k8s task names, as the module completes them. A manifest that the walk
// has written is taken back if the task sends it whole.
func readDefinitions(run *task.Run, world *World, sendsWhole bool) []*manifest.Object {
	defaults := identityOptions(run)
	roots, src := definitionRoots(run, world, defaults.Get("kind") != nil)
	if run.Guessed != nil && world.Disk.fileBehind(run.Guessed) != "" {
		run.Guessed.Trip()
	}
	if sendsWhole && !run.InCheckMode() {
		world.Steps.applied(src)
	}
	clusterName := world.clusterOf(run)
	var objects []*manifest.Object
	for _, root := range roots {
		world.session.Engine.DropOmitted(root)
		for _, item := range complete(root, defaults) {
			checkObject(run, item)
			resolveKind(world, clusterName, item)
			if run.Flag(run.Argument("append_hash"), false) {
				appendHash(run, item)
			}
			objects = append(objects, &manifest.Object{Root: item, Origin: run.Task.At})
		}
	}
	return objects
}

// identityOptions returns the options that name objects, under their keys in an object.
func identityOptions(run *task.Run) *manifest.Node {
	t := run.Templar
	options := manifest.NewMap()
	add := func(key string, names ...string) {
		v := run.Printed(run.MarkedArgument(names...), render.ShapeText)
		if run.Spell(py.Plain(v)) != "" {
			at := render.Range{File: run.Task.At.File, Line: run.ArgumentNode(names...).Line}
			options.Set(key, t.ToNode(t.MarkedText(v), at))
		}
	}
	add("apiVersion", "api_version", "api", "version")
	add("kind", "kind")
	add("name", "name")
	add("generateName", "generate_name")
	add("namespace", "namespace")
	if options.Get("apiVersion") == nil {
		options.Set("apiVersion", manifest.NewString("v1").At(run.Task.At))
	}
	if options.Get("name") != nil && options.Get("generateName") != nil {
		py.Fail("k8s takes name or generate_name, not both")
	}
	return options
}

// definitionRoots returns the documents that the task names, and the path of src if they come from there.
func definitionRoots(run *task.Run, world *World, hasKind bool) (roots []*manifest.Node, src string) {
	session := world.session
	read := optionWithLines(run, world, definitionOptions...)
	inline := run.Printed(read.value, render.ShapeMap)
	src = run.Text("src")
	templates := run.Shaped(run.Argument("template"), render.ShapeText)
	hasInline := py.Truth(py.Plain(inline))
	switch {
	case inline != nil && src != "" || py.Truth(templates) && (hasInline || src != ""):
		py.Fail("k8s takes only one of definition, src and template")
	case hasInline:
		return inlineRoots(run, inline, read), ""
	case src != "":
		src = world.Disk.find(run, "files", src)
		return parseRoots(run, session.ReadDocument(src)), src
	case py.Truth(templates):
		for _, template := range task.Listed(templates) {
			roots = append(roots, parseRoots(run, renderDefinition(run, world, template))...)
		}
	case hasKind || py.Is[*py.Dict](inline) || !run.Task.Args.Has("definition"):
		at := render.Range{File: run.Task.At.File, Line: run.ArgumentNode("name").Line}
		return []*manifest.Node{manifest.NewMap().At(at)}, ""
	}
	return roots, ""
}

func renderDefinition(run *task.Run, world *World, template py.Value) rendered.Document {
	options, isDict := template.(*py.Dict)
	if !isDict {
		options = py.DictOf("path", template)
	}
	option := func(names ...string) py.Value { return task.Raw(options, names...) }
	c := renderTemplate(run, world, run.Spell(option("path")), option)
	if c.missing != nil {
		run.GuessPrinted(c.missing)
	}
	return c.document
}

// complete fills in what a definition lacks, and returns it, or its items if it is a list.
func complete(root, defaults *manifest.Node) []*manifest.Node {
	fill(root, defaults)
	itemKind, isList := strings.CutSuffix(root.Get("kind").Str(), "List")
	if !isList {
		return []*manifest.Node{root}
	}
	inner := defaults.Clone()
	inner.Set("apiVersion", root.Get("apiVersion"))
	inner.Delete("kind")
	if itemKind != "" {
		inner.Set("kind", manifest.NewString(itemKind).From(root.Get("kind")))
	}
	items := root.Get("items")
	if items != nil && !items.Is(manifest.List) {
		py.Check(render.Errorf(items.Range(), render.CodeEvaluation, "the items of this list are a %s", items.Kind))
	}
	for _, item := range items.Elements() {
		fill(item, inner)
	}
	return items.Elements()
}

func fill(object, defaults *manifest.Node) {
	if !object.Is(manifest.Map) {
		const message = "a definition must be a dictionary, but this one is a %s"
		py.Check(render.Errorf(object.Range(), render.CodeEvaluation, message, object.Kind))
	}
	supply := func(to *manifest.Node, keys ...string) {
		for _, key := range keys {
			if to.Get(key) == nil && defaults.Get(key) != nil {
				to.Set(key, defaults.Get(key).Clone())
			}
		}
	}
	supply(object, "apiVersion", "kind")
	if object.Get("metadata") == nil {
		object.Set("metadata", manifest.NewMap().At(object.Range()))
	}
	if !object.Get("metadata").Is(manifest.Map) {
		const message = "the metadata of this object is not a dictionary"
		py.Check(render.Errorf(object.Range(), render.CodeEvaluation, message))
	}
	supply(object.Get("metadata"), "name", "generateName", "namespace")
}

func checkObject(run *task.Run, object *manifest.Node) {
	if object.Get("kind").Str() != "" && object.Get("apiVersion").Str() != "" {
		return
	}
	const message = "%s has an object with no kind, or with no apiVersion"
	failure := render.Errorf(run.Task.At, render.CodeEvaluation, message, run.Task.Title())
	if at := object.Range(); at.File != run.Task.At.File {
		failure.Notes = []render.Note{{Message: "the object starts here", Range: at}}
	}
	py.Check(failure.WithHint("write it in the definition, or give the task the option kind"))
}

// resolveKind spells out a kind that is given by the name of its resource, such as configmap or sa.
func resolveKind(world *World, clusterName string, object *manifest.Node) {
	kind := object.Get("kind")
	apiVersion := object.Get("apiVersion")
	if resource, isKnown := world.Steps.state.Resolve(clusterName, apiVersion.Text, kind.Text); isKnown {
		kind.Text = resource.Kind
		apiVersion.Text = resource.APIVersion
	}
}

// appendHash gives a ConfigMap or Secret the name that the option append_hash does.
func appendHash(run *task.Run, object *manifest.Node) {
	key := "name"
	if object.Get("metadata", key).Str() == "" {
		key = "generateName"
	}
	name := object.Get("metadata", key)
	if kind := object.Get("kind").Str(); kind != "ConfigMap" && kind != "Secret" || name.Str() == "" {
		return
	}
	t := run.Templar
	name.Text = k8s.HashedName(t.Runtime, t.Unmarked(t.FromNode(object)), key, name.Text)
	secret.MarkSecretValues(object) // a weak value can be guessed from the hash
	object.Get("data").Walk(func(node *manifest.Node) { name.Mark(node.Marks) })
}
