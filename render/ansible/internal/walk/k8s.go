package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// The options of the modules. Those about the connection and about how to send are accepted and never evaluated.
const (
	commonOptions = "api_version api version kind name namespace label_selectors hidden_fields wait wait_sleep wait_timeout " +
		"wait_condition kubeconfig context host api_key username password validate_certs verify_ssl ca_cert ssl_ca_cert client_cert " +
		"cert_file client_key key_file proxy no_proxy proxy_headers persist_config impersonate_user impersonate_groups"
	k8sOptions = commonOptions + " definition resource_definition inline src template state generate_name append_hash apply force " +
		"merge_type validate delete_options delete_all all continue_on_error server_side_apply"
)

// identity reads the options that name objects.
func (r *run) identity(option func(names ...string) py.Value) k8s.Identity {
	text := func(names ...string) string { return r.spell(r.shaped(option(names...), render.ShapeText)) }
	return k8s.Identity{
		APIVersion: cmp.Or(text("api_version", "api", "version"), "v1"), Kind: text("kind"),
		Namespace: text("namespace"), Name: text("name"), GenerateName: text("generate_name"),
	}
}

func (r *run) k8s() {
	r.bind(k8sOptions)
	state := "present"
	if v := r.argument("state"); py.Is[*py.Marker](v) {
		r.doubt = r.doubt.Join(derived(v.(*py.Marker).Computed(render.ShapeText)))
	} else if v != nil {
		state = r.Str(v)
	}
	if state != "present" && state != "absent" && state != "patched" {
		py.Fail("state must be present, absent or patched, not %s", state)
	}
	r.harmless = state != "present" && r.cluster == nil
	id := r.identity(r.argument)
	if id.Name != "" && id.GenerateName != "" {
		py.Fail("k8s takes name or generate_name, not both")
	}
	definitions, src := r.definitions(id)
	if r.guessed != nil && state == "present" {
		r.matters("its objects are included")
	}
	var results []py.Value
	for _, definition := range id.Complete(definitions) {
		one := r.send(definition, state, src)
		if results = append(results, one); py.Field(one, "changed") == true {
			r.result.changed = true
		}
	}
	if r.result.value = py.DictOf("result", py.DictOf("results", py.NewList(results...))); len(results) == 1 {
		r.result.value = results[0]
	}
}

// send does with one object what the state asks, and returns the module's result for it.
func (r *run) send(definition k8s.Definition, state, src string) *py.Dict {
	r.Step(4 * stepCost)
	object, done := definition.Object, py.DictOf("changed", false, "result", &py.Dict{})
	if k8s.Text(object, "kind") == "" || k8s.Text(object, "apiVersion") == "" {
		failure := render.Errorf(r.task.At, render.CodeEvaluation, "%s has an object with no kind, or with no apiVersion", r.task.Title())
		if at := definition.At(); at.File != r.task.At.File {
			failure.Notes = []render.Note{{Message: "the object starts here", Range: at}}
		}
		py.Check(failure.WithHint("write it in the definition, or give the task the option kind"))
	}
	if r.flag(r.argument("append_hash"), false) {
		k8s.AppendHash(r.Runtime, object)
	}
	exists, dry := r.cluster.Has(object), r.flag(r.frame.CheckMode, false)
	if exists && state != "present" {
		r.matters("it is taken to")
	}
	switch {
	case state == "absent":
		done.Update(py.DictOf("changed", exists && (dry || r.cluster.Delete(object)), "method", "delete"))
		return done
	case !k8s.Selected(object, r.texts("label_selectors")) || state == "patched" && !exists:
		return done
	case state == "present" && !dry:
		r.yield(definition.Document(r.Runtime, r.task.At), "")
		for _, written := range r.writtenTo[src] {
			written.Text = ""
		}
		delete(r.writtenTo, src)
	}
	if object = r.withUnknowns(object); !dry {
		object = r.cluster.Merge(r.Runtime, object)
	}
	method := "create"
	if applied, _ := templar.Boolean(r.t.Value(rawArgument(r.task.Args, "apply"))); applied {
		method = "apply"
	} else if exists {
		method = "update"
	}
	return py.DictOf("changed", true, "result", object, "method", method)
}

// withUnknowns takes the placeholders out of an object that tasks can read back, but for those that name it.
func (r *run) withUnknowns(object py.Value) py.Value {
	if r.guessed == nil {
		return object
	}
	changed := r.Transform(object, func(v py.Value) (py.Value, bool) {
		if text, ok := v.(string); ok && strings.Contains(text, render.PlaceholderPrefix) {
			unknown := derived(r.guessed)
			unknown.StandIn = text
			return unknown, true
		}
		return v, true
	})
	py.AsDict(changed).Set("metadata", py.Field(object, "metadata"))
	return changed
}

// definitions returns the documents that the task names, and the path of src if they come from there.
func (r *run) definitions(id k8s.Identity) (definitions []k8s.Definition, src string) {
	var read []rendered.Document
	r.OnRead = func(document rendered.Document) { read = append(read, document) }
	defer func() { r.OnRead = nil }()
	inline := r.shaped(r.argument("definition", "resource_definition", "inline"), render.ShapeMap)
	r.OnRead = nil
	src, templates := r.text("src"), r.shaped(r.argument("template"), render.ShapeText)
	switch {
	case inline != nil && (src != "" || py.Truth(templates) && py.Truth(inline)) || src != "" && py.Truth(templates):
		py.Fail("k8s takes only one of definition, src and template")
	case py.Truth(inline):
		return r.inlineDefinitions(inline, read), ""
	case strings.Contains(src, "://"):
		if r.isNews(render.CodeNotRendered, r.task.At) {
			r.notRendered(r.task.Title() + " applies a manifest from the network, which is not rendered")
		}
		r.harmless = true
		py.Known(&py.Marker{Kind: py.Unknown, Derived: true, Uses: []render.Unknown{{
			Name: "the result of " + r.task.Title(), Reason: "its src is on the network", Range: r.task.At, Key: r.task.Register,
		}}})
	case src != "":
		src = r.find("files", src)
		return k8s.Parse(r.Runtime, r.ReadDocument(src)), src
	case py.Truth(templates):
		for _, template := range listed(templates) {
			definitions = append(definitions, k8s.Parse(r.Runtime, r.renderDefinition(template))...)
		}
	case id.Kind != "" || py.Is[*py.Dict](inline) || !r.task.Args.Has("definition"):
		return []k8s.Definition{r.written(&py.Dict{}, "name")}, ""
	}
	return definitions, ""
}

// written returns a value as the definition that an option of the task has.
func (r *run) written(object py.Value, option ...string) k8s.Definition {
	definition := k8s.Definition{Object: object, Node: r.argumentNode(option...)}
	definition.Lines.Copy(1, r.task.At.File, 1)
	return definition
}

func (r *run) renderDefinition(template py.Value) rendered.Document {
	options, isDict := template.(*py.Dict)
	if !isDict {
		options = py.DictOf("path", template)
	}
	document, missing := r.render(r.spell(rawArgument(options, "path")), func(names ...string) py.Value { return rawArgument(options, names...) })
	if missing != nil {
		r.shaped(missing, render.ShapeAny)
	}
	return document
}

// inlineDefinitions returns the documents of the option definition. Read has the files that its lookups have read.
func (r *run) inlineDefinitions(inline py.Value, read []rendered.Document) (definitions []k8s.Definition) {
	whole := r.written(inline, "definition", "resource_definition", "inline")
	var fromFiles []k8s.Definition
	for i, item := range listed(inline) {
		one := k8s.Definition{Object: item, Node: k8s.Item(whole.Node, i), Lines: whole.Lines}
		if text, ok := item.(string); ok {
			definitions = append(definitions, k8s.Parse(r.Runtime, r.placed(text, one, read))...)
			continue
		} else if !py.Truth(item) {
			continue
		}
		if len(one.Node.Keys) == 0 {
			for ; len(read) > 0; read = read[1:] {
				r.Try(func() { fromFiles = append(fromFiles, k8s.Parse(r.Runtime, read[0])...) })
			}
			r.Step(len(fromFiles) / 8)
			if at := slices.IndexFunc(fromFiles, one.IsLike); at >= 0 {
				one.Node, one.Lines, fromFiles = fromFiles[at].Node, fromFiles[at].Lines, fromFiles[at+1:]
			}
		}
		definitions = append(definitions, one)
	}
	return definitions
}

// placed returns a definition that is text with the sources of its lines.
func (r *run) placed(text string, in k8s.Definition, read []rendered.Document) rendered.Document {
	document := rendered.Document{Text: text}
	if i := slices.IndexFunc(read, func(file rendered.Document) bool { return strings.HasPrefix(file.Text, text) }); i >= 0 {
		document.Lines = read[i].Lines
	} else if in.Node.Block {
		document.Lines.Copy(1, r.task.At.File, in.Node.Line+1)
	} else {
		document.Lines.Point(1, r.task.At.File, in.Node.Line)
	}
	return document
}

func (r *run) k8sInfo() {
	r.harmless = true
	r.bind(commonOptions + " field_selectors")
	query := k8s.Query{Identity: r.identity(r.argument), Labels: r.texts("label_selectors"), Fields: r.texts("field_selectors")}
	if query.Kind == "" {
		py.Fail("k8s_info needs the option kind")
	}
	var found py.Value = py.NewList(r.Objects(query)...)
	if r.guessed != nil && r.cluster != nil && !py.Truth(found) && !r.Placeholders {
		found = derived(r.guessed)
	}
	r.result.value = py.DictOf("resources", found, "api_found", true)
}
