package kubectl

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// eachObject visits the objects that the operands or flags name, as the server has them.
func (c *call) eachObject(operands []Word, visit func(object *manifest.Object, target cluster.Query)) {
	c.out.isUnknown = true
	for _, target := range c.targets(operands) {
		objects, isKnown, err := c.State.Find(c.cluster, target)
		if err != nil {
			c.refuse(err, target)
		} else if !isKnown {
			giveUp("it patches %s, %w", target, ErrUnknownObject)
		}
		for _, root := range objects {
			object := &manifest.Object{Root: root}
			visit(object, cluster.QueryFor(object))
		}
	}
}

func (c *call) sendPatch(target cluster.Query, patchType cluster.PatchType, body *manifest.Node) {
	c.do(cluster.Patch{Target: target, Type: patchType, Body: body, DryRun: c.isDryRun()}, target)
}

// nested returns a value under keys, in maps at the value's line.
func nested(value *manifest.Node, keys ...string) *manifest.Node {
	for _, key := range slices.Backward(keys) {
		value = manifest.NewMap(manifest.Field{Key: key, Value: value}).At(value.Range())
	}
	return value
}

var patchTypes = map[string]cluster.PatchType{
	"":          cluster.StrategicPatch,
	"strategic": cluster.StrategicPatch,
	"merge":     cluster.MergePatch,
	"json":      cluster.JSONPatch,
}

func (c *call) patch() {
	patchType, isType := patchTypes[strings.ToLower(c.value("type").Text)]
	if !isType || c.has("patch") == c.has("patch-file") {
		giveUp("it uses %s in a way that kubectl refuses", c.name())
	}
	text := c.value("patch")
	if name := c.value("patch-file"); name.Text != "" {
		content := c.in
		if name.Text != "/dev/stdin" {
			content = c.readFile(name)
		}
		c.result.Sent = append(c.result.Sent, content.files...)
		text = content.take().knownText()
	}
	text = c.Trace.Record(text)
	text.Origin = c.Step.At
	body, _, problems := manifest.ReadFirstValue(c.Budget, &text)
	giveUpOnErrors(problems, "patch")
	if body == nil {
		giveUp("its patch is empty")
	}
	c.eachObject(c.operands, func(_ *manifest.Object, target cluster.Query) { c.sendPatch(target, patchType, body) })
}

// cutPairs separates the operands that name objects from those such as a=b and c- that follow them.
func (c *call) cutPairs() (objects, pairs []Word) {
	isPair := func(word Word) bool { return strings.Index(word.Text, "=") > 0 || strings.HasSuffix(word.Text, "-") }
	first := slices.IndexFunc(c.operands, isPair)
	if first < 0 || slices.ContainsFunc(c.operands[first:], func(word Word) bool { return !isPair(word) }) {
		giveUp("it uses %s in a way that kubectl refuses", c.name())
	}
	return c.operands[:first], c.operands[first:]
}

func (c *call) label() { c.setMetadata("labels") }

func (c *call) annotate() { c.setMetadata("annotations") }

func (c *call) setMetadata(key string) {
	operands, pairs := c.cutPairs()
	changes := c.metadataChanges(pairs, key == "labels")
	c.eachObject(operands, func(object *manifest.Object, target cluster.Query) {
		existing := object.Root.Get("metadata", key)
		patch := changes.Clone()
		for _, change := range changes.Fields {
			old := existing.Get(change.Key)
			switch {
			case change.Value.Is(manifest.Null):
				if old == nil && change.Key != manifest.LastApplied {
					patch.Delete(change.Key)
				}
			case old == nil || old.Equal(change.Value) || c.isOn("overwrite") || change.Key == changeCause:
			case (old.Marks | change.Value.Marks).Has(rendered.Placeholder):
				giveUp("it is not known whether it overwrites one of the %s of %s", key, object)
			default:
				c.fail("one of the %s of %s has another value already; add --overwrite", key, object)
				return
			}
		}
		if len(patch.Fields) > 0 {
			c.sendPatch(target, cluster.MergePatch, nested(patch, "metadata", key))
		}
	})
}

// changeCause is the one annotation that kubectl overwrites without being told to.
const changeCause = "kubernetes.io/change-cause"

// metadataChanges returns pairs as a merge patch.
func (c *call) metadataChanges(pairs []Word, areLabels bool) *manifest.Node {
	changes := manifest.NewMap().At(c.Step.At)
	var keyMarks rendered.Marks
	for _, pair := range pairs {
		key, value, isSet := cut(pair, "=")
		node := c.node(value, key)
		if !isSet {
			key.Text = strings.TrimSuffix(key.Text, "-")
			node = &manifest.Node{}
		}
		isInvalid := validation.IsQualifiedName(strings.ToLower(key.Text)) != nil ||
			areLabels && validation.IsValidLabelValue(value.Text) != nil
		if changes.Get(key.Text) != nil || isInvalid && !pair.Marks().Has(rendered.Placeholder) {
			giveUp("it gives %s a key twice, or a pair that is not valid", c.name())
		}
		keyMarks |= key.Marks()
		changes.Set(key.Text, node)
	}
	changes.Mark(keyMarks)
	return changes
}

func (c *call) scale() {
	word := c.value("replicas")
	count, err := strconv.ParseUint(word.Text, 10, 31)
	if err != nil {
		giveUp("its number of replicas is not known")
	}
	expected := c.value("current-replicas").Text
	isFound := false
	c.eachObject(c.operands, func(object *manifest.Object, target cluster.Query) {
		isFound = true
		if !cluster.IsScalable(object.Kind()) {
			giveUp("it is not known where a %s keeps its replicas", object.Kind())
		}
		current := object.Root.Get("spec", "replicas")
		if expected != "" && expected != "-1" && !current.Equal(manifest.NewNumber(expected)) {
			c.fail("%s does not have the replicas that --current-replicas expects", object)
			return
		}
		replicas := manifest.NewInt(int64(count)).From(c.node(word))
		c.sendPatch(target, cluster.MergePatch, nested(replicas, "spec", "replicas"))
	})
	if !isFound && c.status == Success {
		c.fail("it finds no objects")
	}
}

// podSpecs has the way to the pod's spec in each kind that kubectl set knows.
var podSpecs = map[string]string{
	"Pod":                   "spec",
	"CronJob":               "spec/jobTemplate/spec/template/spec",
	"DaemonSet":             "spec/template/spec",
	"Deployment":            "spec/template/spec",
	"Job":                   "spec/template/spec",
	"ReplicaSet":            "spec/template/spec",
	"ReplicationController": "spec/template/spec",
	"StatefulSet":           "spec/template/spec",
}

func (c *call) setImage() {
	operands, pairs := c.cutPairs()
	c.eachObject(operands, func(object *manifest.Object, target cluster.Query) {
		if podSpecs[object.Kind()] == "" {
			giveUp("it is not known where a %s keeps its containers", object.Kind())
		}
		operations := manifest.NewList()
		for _, pair := range pairs {
			name, image, _ := cut(pair, "=")
			if image.Text == "" || name.Text == "*" && len(pairs) > 1 {
				giveUp("it uses %s in a way that kubectl refuses", c.name())
			}
			more := imageOperations(object, name.Text, c.node(image, name))
			if more == nil {
				c.fail("%s has no container named %s", object, shown(name))
			}
			operations.Items = append(operations.Items, more...)
		}
		c.sendPatch(target, cluster.JSONPatch, operations)
	})
}

// imageOperations returns the JSON patch that gives an image to the containers of a name, or to all for *.
func imageOperations(object *manifest.Object, name string, image *manifest.Node) []*manifest.Node {
	var operations []*manifest.Node
	for _, list := range []string{"initContainers", "containers"} {
		path := podSpecs[object.Kind()] + "/" + list
		for i, container := range object.Root.Get(strings.Split(path, "/")...).Elements() {
			if name == "*" || name == container.Get("name").Str() {
				pointer := "/" + path + "/" + strconv.Itoa(i) + "/image"
				operations = append(operations, manifest.NewMap(
					manifest.Field{Key: "op", Value: manifest.NewString("add")},
					manifest.Field{Key: "path", Value: manifest.NewString(pointer)},
					manifest.Field{Key: "value", Value: image.Clone()},
				))
			}
		}
	}
	return operations
}
