package graph

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/resources"
	"github.com/kubeplain/kubeplain/render/terraform/internal/typed"
)

// lookUp returns the attributes of the object that a typed data source names, or nil. The module's own objects come
// before those of the given cluster.
func (o *object) lookUp() *manifest.Node {
	i := o.owner
	if i.lookedUp {
		return i.found
	}
	i.lookedUp = true
	t := i.typedType()
	query := cluster.Query{APIVersion: t.APIVersion, Kind: t.Kind, Name: o.knownMetadata("name")}
	if t.Namespaced() {
		query.Namespace = o.knownMetadata("namespace")
	}
	if query.Name == "" || t.Namespaced() && query.Namespace == "" {
		return nil
	}
	state, isKnown := i.stateBefore(t)
	if objects, _ := state.Read(i.cluster(), query); isKnown && len(objects) == 1 { // no answer is a missing value
		i.found = t.Read(objects[0])
	}
	return i.found
}

func (o *object) knownMetadata(name string) string {
	v, isKnown := o.run.known(o.metadata(name))
	v, _ = v.Unmark()
	if !isKnown || v.IsNull() || v.Type() != cty.String {
		return ""
	}
	return v.AsString()
}

// stateBefore returns the cluster as a data source finds it: with the module's typed resources of its kind, and
// whatever else it depends on. It is not known if a patch among these is not.
func (i *instance) stateBefore(wanted *typed.Type) (state *cluster.State, isKnown bool) {
	m := i.module
	earlier := m.dependencies().before(i.block.Address)
	later := m.dependencies().after(i.block.Address)
	state = cluster.New(m.run.sources.Cluster).For(m.run.sources.Release)
	isKnown = true
	var patches []pendingPatch
	for _, block := range m.config.Ordered {
		m.eval.Budget.Step()
		t := typed.Find(block.Type)
		isOfKind := t != nil && t.MakesObject() && t.Kind == wanted.Kind
		mayMatter := isOfKind || earlier[block.Address] && (t == nil || t.IsPatch())
		if block.Kind != "resource" || !mayMatter || later[block.Address] {
			continue
		}
		m.eachApply(block, func(other *instance, action *cluster.Apply) {
			switch {
			case action == nil:
				isKnown = isKnown && (t == nil || !t.IsPatch())
			case action.OnlyExisting:
				patches = append(patches, pendingPatch{instance: other, action: *action})
			default:
				_, _ = state.Do(other.step(*action)) // the step itself reports its errors
			}
		})
	}
	for _, patch := range inOrderOfDependency(patches) {
		_, _ = state.Do(patch.instance.step(patch.action))
	}
	return state, isKnown
}

// eachApply visits the instances of a resource, without making them steps. The action is nil unless it is wholly known.
func (m *module) eachApply(block *config.Block, visit func(*instance, *cluster.Apply)) {
	renderer := resources.RendererFor(block.Type)
	if renderer == nil || block.Type == "helm_release" {
		return
	}
	m.group(block).each(func(i *instance, guess []cty.Value) {
		if !i.previewed && len(guess) == 0 {
			i.previewed = true
			found := i.forRenderer()
			found.Raw = false
			if action, isApply := renderer(found).(cluster.Apply); isApply && len(found.Causes) == 0 {
				i.preview = &action
			}
		}
		visit(i, i.preview)
	})
}
