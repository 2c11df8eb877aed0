package operator

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// watch is an entry of watches.yaml.
type watch struct {
	node       *manifest.Node
	apiVersion string
	kind       string
	// source is the absolute path of the playbook or role. finalizerSource is empty if the finalizer names neither.
	source          string
	finalizerSource string
}

// watchFields has the kinds of value that the keys of a watch and of its finalizer take. Other keys are ignored.
var watchFields = map[string]manifest.Kind{
	"group":               manifest.String,
	"version":             manifest.String,
	"kind":                manifest.String,
	"name":                manifest.String,
	"playbook":            manifest.String,
	"role":                manifest.String,
	"vars":                manifest.Map,
	"selector":            manifest.Map,
	"finalizer":           manifest.Map,
	"snakeCaseParameters": manifest.Bool,
	"markUnsafe":          manifest.Bool,
}

func (o *Operator) watchesAt() render.Range {
	return render.Range{File: o.files.Name(filepath.Join(o.Dir, WatchesName))}
}

func (o *Operator) readWatches() render.Diagnostics {
	at := o.watchesAt()
	text, err := o.files.ReadText(filepath.Join(o.Dir, WatchesName))
	if err != nil {
		return render.Diagnostics{render.Diagnose(err, at, render.CodeFile)}
	}
	list, problems := o.readValue(at.File, os.Expand(text, o.variable))
	if problems.HasErrors() {
		return problems
	}
	if !list.Is(manifest.List) {
		problem := render.Errorf(at, Code, "%s must be a list of watches", WatchesName)
		return render.Diagnostics{*problem.WithHint("start each with `- group: ...`")}
	}
	byKind := map[[2]string]bool{}
	for _, node := range list.Items {
		watch, problem := o.readWatch(node)
		if problem != nil {
			problems = append(problems, *problem)
			continue
		}
		key := [2]string{watch.apiVersion, watch.kind}
		if byKind[key] {
			problem := render.Errorf(
				node.Range(),
				Code,
				"this is a second watch for %s of %s",
				watch.kind,
				watch.apiVersion,
			)
			problems = append(problems, *problem.WithHint("the operator does not start with a duplicate; remove one"))
		}
		byKind[key] = true
		o.watches = append(o.watches, watch)
	}
	return problems
}

// variable returns what the operator puts for a reference to the environment. One that is not set stays.
func (o *Operator) variable(name string) string {
	if value, isSet := o.env.Visible[name]; isSet {
		return value
	}
	if o.env.Hides(name) {
		o.hidden = append(o.hidden, name)
	}
	return "${" + name + "}"
}

// hiddenIn returns an error if a text of a watch needs a variable that is set, but hidden.
func (o *Operator) hiddenIn(entry *manifest.Node) (problem *render.Diagnostic) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(o.hidden))) {
		entry.Walk(func(node *manifest.Node) {
			if problem == nil && strings.Contains(node.Text, "${"+name+"}") {
				const message = "the environment variable %s is not passed to the sources"
				problem = render.Errorf(node.Range(), render.CodeMissing, message, name).
					WithHint("pass it with --env %s", name)
			}
		})
	}
	return problem
}

func checkFields(node *manifest.Node) *render.Diagnostic {
	if !node.Is(manifest.Map) {
		return render.Errorf(
			node.Range(),
			Code,
			"a watch must be a map with group, version, kind and a role or playbook",
		)
	}
	for _, field := range node.Fields {
		kind, isKnown := watchFields[field.Key]
		if isKnown && !field.Value.Is(kind) && !field.Value.Is(manifest.Null) {
			return render.Errorf(
				field.Value.Range(),
				Code,
				"%s must be a %s, not a %s",
				field.Key,
				kind,
				field.Value.Kind,
			)
		}
	}
	return nil
}

func (o *Operator) readWatch(node *manifest.Node) (*watch, *render.Diagnostic) {
	if problem := checkFields(node); problem != nil {
		return nil, problem
	}
	version := node.Get("version").Str()
	w := &watch{
		node:       node,
		apiVersion: strings.TrimPrefix(node.Get("group").Str()+"/"+version, "/"),
		kind:       node.Get("kind").Str(),
	}
	if version == "" || w.kind == "" {
		return nil, render.Errorf(node.Range(), Code, "a watch needs a version and a kind")
	}
	var problem *render.Diagnostic
	w.source, problem = o.findSource(node)
	if problem != nil {
		return nil, problem
	}
	if w.source == "" {
		return nil, render.Errorf(node.Range(), Code, "the watch for %s names neither a role nor a playbook", w.kind)
	}
	if finalizer := node.Get("finalizer"); finalizer.Is(manifest.Map) {
		w.finalizerSource, problem = o.readFinalizer(finalizer)
	}
	return w, problem
}

func (o *Operator) readFinalizer(node *manifest.Node) (source string, problem *render.Diagnostic) {
	problem = checkFields(node)
	if problem != nil {
		return "", problem
	}
	if node.Get("name").Str() == "" {
		return "", render.Errorf(node.Range(), Code, "a finalizer needs a name")
	}
	source, problem = o.findSource(node)
	switch {
	case len(node.Get("vars").Entries()) > 0:
		return source, nil // the operator then starts even if the path is wrong
	case source == "":
		return "", render.Errorf(node.Range(), Code, "a finalizer needs a role, a playbook or vars")
	}
	return source, problem
}

// findSource returns the playbook, else the role, that an entry names. The path is empty if it names neither.
func (o *Operator) findSource(entry *manifest.Node) (string, *render.Diagnostic) {
	key := "playbook"
	name := entry.Get(key).Str()
	places := []string{o.resolve(name)}
	if name == "" {
		key = "role"
		name = entry.Get(key).Str()
		places = o.rolePlaces(name)
	}
	if name == "" {
		return "", nil
	}
	for _, path := range places {
		if _, err := o.files.Stat(path); err == nil {
			return path, nil
		}
	}
	last := places[len(places)-1]
	problem := render.Errorf(entry.Get(key).Range(), Code, "cannot find the %s %s", key, name).
		WithHint("it was looked for as %s; the operator's folder stands for %s", o.files.Name(last), imageHome)
	return last, cmp.Or(o.hiddenIn(entry.Get(key)), problem)
}

func (o *Operator) rolePlaces(name string) []string {
	if filepath.IsAbs(name) {
		return []string{o.resolve(name)}
	}
	var places []string
	if parts := strings.Split(name, "."); len(parts) == 3 {
		for _, root := range o.CollectionPaths() {
			places = append(places, filepath.Join(root, "ansible_collections", parts[0], parts[1], "roles", parts[2]))
		}
	}
	for _, root := range o.SearchPath("ANSIBLE_ROLES_PATH") {
		places = append(places, filepath.Join(root, name), filepath.Join(root, "roles", name))
	}
	return append(places, filepath.Join(o.Dir, "roles", name))
}

// watchOf returns the watch of an object's kind, or nil.
func (o *Operator) watchOf(object *manifest.Object) *watch {
	for _, watch := range o.watches {
		if watch.apiVersion == object.APIVersion() && watch.kind == object.Kind() {
			return watch
		}
	}
	return nil
}

// selects reports whether the watch's selector matches the labels of a resource.
func (w *watch) selects(resource *manifest.Object) (bool, error) {
	own := labels.Set{}
	for _, label := range resource.Root.Get("metadata", "labels").Entries() {
		own[label.Key] = label.Value.Text
	}
	selector := w.node.Get("selector")
	matches := true
	for _, label := range selector.Get("matchLabels").Entries() {
		matches = matches && own.Has(label.Key) && own[label.Key] == label.Value.Text
	}
	for _, expression := range selector.Get("matchExpressions").Elements() {
		key := expression.Get("key").Str()
		isListed := own.Has(key) &&
			slices.ContainsFunc(expression.Get("values").Elements(), func(v *manifest.Node) bool {
				return v.Text == own[key]
			})
		verdicts := map[string]bool{
			"In":           isListed,
			"NotIn":        !isListed,
			"Exists":       own.Has(key),
			"DoesNotExist": !own.Has(key),
		}
		holds, isKnown := verdicts[expression.Get("operator").Str()]
		if !isKnown {
			return false, render.Errorf(
				expression.Range(),
				Code,
				"the operator must be In, NotIn, Exists or DoesNotExist",
			)
		}
		matches = matches && holds
	}
	return matches, nil
}
