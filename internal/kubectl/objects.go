package kubectl

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render"
)

// manifests returns the objects of --filename, with the namespaces that they are written with.
func (c *call) manifests() []*manifest.Object {
	var objects []*manifest.Object
	for _, name := range c.list("filename") {
		switch {
		case strings.Contains(name.Text, "://"):
			giveUp("it takes a manifest from the network")
		case name.Text == "-" || name.Text == "/dev/stdin":
			objects = append(objects, c.objectsIn(c.in.take())...)
		default:
			objects = append(objects, c.objectsAt(name.Text, true)...)
		}
	}
	if c.has("kustomize") {
		objects = c.objectsIn(c.kustomize(c.flags["kustomize"]))
	}
	if c.has("filename") == c.has("kustomize") {
		giveUp("it uses %s in a way that is not followed", c.name())
	}
	selector, err := labels.Parse(c.value("selector").Text)
	if err != nil {
		giveUp("its selector is not valid")
	}
	objects = slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		own := labels.Set{}
		for _, label := range object.Root.Get("metadata", "labels").Entries() {
			own[label.Key] = label.Value.Text
		}
		return !selector.Matches(own)
	})
	if len(objects) == 0 && c.verb != "delete" {
		giveUp("it is given no objects")
	}
	return objects
}

// kustomize builds the folder that the words name, or else the working one.
func (s *shell) kustomize(words []Word) *stream {
	folder := strings.Join(texts(words), " ")
	if len(words) > 1 || strings.HasPrefix(folder, "-") || len(s.result.Written) > 0 || s.hasRemoved {
		giveUp("it builds a kustomization in a way that is not followed")
	}
	objects, files, err := s.Files.Kustomize(s.resolve(cmp.Or(folder, ".")))
	if err != nil {
		giveUp("%w", err)
	}
	for _, object := range objects {
		object.Origin = s.Step.At
	}
	return &stream{objects: objects, files: files}
}

// objectsAt reads a file or a folder. Only what the flag itself names is read whatever it is called.
func (c *call) objectsAt(name string, isNamed bool) []*manifest.Object {
	c.Budget.Enter()
	defer c.Budget.Leave()
	names, isFolder := c.listFolder(name)
	var objects []*manifest.Object
	switch {
	case isFolder && (isNamed || c.isOn("recursive")):
		for _, inner := range names {
			objects = append(objects, c.objectsAt(path.Join(name, inner), false)...)
		}
	case !isFolder && (isNamed || wordlist.Has(".yaml .yml .json", path.Ext(name))):
		objects = c.objectsIn(c.readFile(Word{Text: name}))
	}
	return objects
}

func (c *call) objectsIn(content *stream) []*manifest.Object {
	if c.verb != "get" {
		c.result.Sent = append(c.result.Sent, content.files...)
	}
	if content.objects != nil && !content.isUnknown {
		return content.objects
	}
	document := c.Trace.Record(content.knownText())
	document.Origin = c.Step.At
	objects, problems := c.ReadObjects(c.Budget, &document)
	giveUpOnErrors(problems, "manifest")
	for _, object := range objects {
		object.Origin = c.Step.At
	}
	return objects
}

// giveUpOnErrors refuses a text that cannot be read, of which kubectl would still take the documents before the fault.
func giveUpOnErrors(problems render.Diagnostics, what string) {
	for _, problem := range problems {
		if problem.Severity == render.Error {
			giveUp("its %s cannot be read at %s:%d: %s", what, problem.Range.File, problem.Range.Line, problem.Message)
		}
	}
}

// place gives an object the namespace of the flag. It fails, and reports false, if the object has another.
func (c *call) place(object *manifest.Object) bool {
	metadata := object.Root.Get("metadata")
	if !metadata.Is(manifest.Map) || object.Name() == "" && c.verb != "create" {
		giveUp("it is given an object without a name")
	}
	resource, _ := c.State.Resolve(c.cluster, object.APIVersion(), object.Kind())
	if !resource.Namespaced || object.Namespace() != "" && c.value("namespace").Text == "" {
		return true
	}
	switch namespace := c.namespace(); {
	case namespace.Text == object.Namespace():
	case object.Namespace() == "":
		metadata.Set("namespace", c.node(namespace))
	case (namespace.Marks() | metadata.Get("namespace").Marks).Has(rendered.Placeholder):
		giveUp("it is not known whether its namespace is that of %s", object)
	default:
		c.fail("%s is not in the namespace %s that the command names", object, shown(namespace))
		return false
	}
	return true
}

// node returns a word as a string, with its marks and line. The other words have chosen its key, or went into it.
func (c *call) node(word Word, others ...Word) *manifest.Node {
	at := word.Source(1)
	if at.File == "" {
		at = c.Step.At
	}
	if c.Trace != nil {
		at = c.Trace.Value(at, append(slices.Clip(others), word)...)
	}
	node := manifest.NewString(word.Text).At(at)
	node.Mark(word.Marks())
	return node
}

// kindsInAll are the built-in kinds of the category all.
const kindsInAll = "pods,replicationcontrollers,services,daemonsets,deployments,replicasets,statefulsets," +
	"horizontalpodautoscalers,cronjobs,jobs"

// targets returns what the flags name, or operands such as `deploy/web svc/web` and `cm,secret a b`.
func (c *call) targets(operands []Word) []cluster.Query {
	var targets []cluster.Query
	switch {
	case len(operands) == 0:
		for _, object := range c.manifests() {
			if c.place(object) {
				targets = append(targets, cluster.QueryFor(object))
			}
		}
	case c.has("filename") || c.has("kustomize"):
		giveUp("it names objects both by file and by kind")
	case strings.Contains(operands[0].Text, "/"):
		for _, operand := range operands {
			kind, name, _ := cut(operand, "/")
			targets = append(targets, c.named(kind, name))
		}
	default:
		kinds := operands[0]
		if kinds.Text == "all" && c.program == "kubectl" && len(operands) == 1 {
			kinds = Word{Text: kindsInAll}
		}
		for _, kind := range split(kinds, ",") {
			for _, name := range operands[1:] {
				targets = append(targets, c.named(kind, name))
			}
			if len(operands) == 1 {
				targets = append(targets, c.selected(kind))
			}
		}
	}
	return targets
}

func (c *call) ofKind(kind Word) cluster.Query {
	resource, isKnown := c.State.Resolve(c.cluster, "", kind.Text)
	if !isKnown {
		giveUp("only the cluster knows the kind %s", shown(kind))
	}
	query := cluster.Query{APIVersion: resource.APIVersion, Kind: resource.Kind}
	if resource.Namespaced && !c.isOn("all-namespaces") {
		namespace := c.namespace()
		query.Namespace = cmp.Or(namespace.Text, "default")
		query.Marks = namespace.Marks()
	}
	return query
}

func (c *call) selects() bool { return c.has("selector") || c.has("field-selector") || c.isOn("all") }

func (c *call) named(kind, name Word) cluster.Query {
	if name.Text == "" || strings.Contains(name.Text, "/") || c.selects() || c.isOn("all-namespaces") {
		giveUp("it names objects in a way that kubectl refuses")
	}
	query := c.ofKind(kind)
	query.Name = name.Text
	query.Marks |= name.Marks()
	return query
}

func (c *call) selected(kind Word) cluster.Query {
	byLabel := c.value("selector")
	byField := c.value("field-selector")
	if byLabel.Text+byField.Text == "" && !c.isOn("all") && c.verb != "get" {
		giveUp("it names no object")
	}
	query := c.ofKind(kind)
	query.Marks |= byLabel.Marks() | byField.Marks()
	if byLabel.Text != "" {
		query.Labels = []string{byLabel.Text}
	}
	if byField.Text != "" {
		query.Fields = []string{byField.Text}
	}
	return query
}
