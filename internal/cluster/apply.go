package cluster

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubeplain/kubeplain/internal/cluster/patch"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// kubectlManager is the default field manager, and the one that takes over from client-side apply.
const kubectlManager = "kubectl"

func (a Apply) fold(state *State, step *Step) (Outcome, error) {
	var outcome Outcome
	var failure error
	for _, object := range a.Objects {
		sent := *object
		sent.Step = step.Name
		sent.Cluster = step.Cluster
		if a.isUnknownPatch(state, &sent) {
			outcome.NotRendered = true
			if !a.DryRun {
				state.patchUnknown(step, sent.String(), manifest.NewMap(manifest.Field{Key: "patch", Value: sent.Root}))
			}
			continue
		}
		result, err := a.send(state, step, &sent)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		outcome.Results = append(outcome.Results, result)
	}
	return outcome, failure
}

func (a Apply) isUnknownPatch(state *State, object *manifest.Object) bool {
	if !a.OnlyExisting {
		return false
	}
	store := state.cluster(object.Cluster)
	key := store.keyOf(object)
	return store.get(key) == nil && !store.isKnownAbsent(store.resourceOf(object.APIVersion(), object.Kind()), key)
}

func (a Apply) send(state *State, step *Step, object *manifest.Object) (Result, error) {
	store := state.cluster(step.Cluster)
	key := store.keyOf(object)
	existing := store.get(key)
	next := store.newVersion(object)
	if a.SaveConfig {
		next.lastApplied = next.sent
	}
	result := Result{Changed: true, Created: true}
	var err error
	switch {
	case existing == nil && a.OnlyExisting:
		return Result{}, nil
	case existing == nil && a.Method == Replace && !createsOnUpdate(key.groupKind) &&
		store.isKnownAbsent(next.resource, key):
		err = refuse(ErrNotFound, "%s is not found", object)
	case a.Method == Create && key.groupKind == namespaceKind && slices.Contains(initialNamespaces, key.name):
		err = refuse(ErrAlreadyExists, "%s already exists", object)
	case existing == nil || a.Method == AsWritten:
		next, err = a.create(next)
	case a.Method == WriteFile:
		result.Created = !existing.hasSent(object.Root)
		result.Changed = result.Created
	default:
		next, err = a.update(existing.current, next)
		result.Created = false
		result.Changed = err == nil && !next.stored().Equal(existing.current.stored())
	}
	result.version = next
	if err != nil || a.DryRun {
		return result, err
	}
	if !a.OnlyExisting {
		state.sent = append(state.sent, sentObject{object: object, keepRepeat: a.Method == AsWritten})
	}
	if result.Created {
		existing = &entry{key: key, staticPod: object.StaticPod}
		store.add(existing)
	} else if a.Method == WriteFile {
		return result, nil
	}
	state.commit(existing, next, step)
	return result, nil
}

// hasSent reports whether the object, or an earlier one of its name, was sent in this form.
func (e *entry) hasSent(root *manifest.Node) bool {
	for ; e != nil; e = e.shadowed {
		if !e.given && e.current.sent.Equal(root) {
			return true
		}
	}
	return false
}

func (s *State) commit(changed *entry, next *version, step *Step) {
	s.journal.saveEntry(changed)
	changed.current = next
	s.touch(changed, step)
	if changed.key.groupKind == definitionKind {
		s.cluster(step.Cluster).define(cmp.Or(next.sent, next.filled))
	}
}

func (a Apply) create(sent *version) (*version, error) {
	var err error
	switch a.Method {
	case ModuleApply, ClientSideApply:
		sent.lastApplied = sent.sent
		sent.soleOwner = patch.ClientSideApplier
	case ServerSideApply:
		_, sent.owners, err = a.serverSide(sent).Apply(nil, sent.sent.Clone(), nil)
	}
	return sent, err
}

func (a Apply) serverSide(v *version) patch.ServerSide {
	return patch.ServerSide{Manager: cmp.Or(a.Manager, kubectlManager), Force: a.Force, Type: v.mergeType()}
}

func (a Apply) update(old, sent *version) (*version, error) {
	if a.Method == Create {
		return nil, refuse(ErrAlreadyExists, "%s already exists", &manifest.Object{Root: sent.sent})
	}
	next, err := a.change(old, sent)
	if a.Force && a.Method != ServerSideApply && errors.Is(err, ErrInvalid) {
		return a.create(sent)
	}
	if err != nil {
		return nil, err
	}
	// An object that ends as it was sent is shown as it was written, with its spelling and its stringData.
	if next.sent == nil && next.stored().Equal(sent.stored()) && !losesMarks(next.stored(), sent.stored()) {
		next.sent = sent.sent
	}
	return next, nil
}

// losesMarks reports whether a tree has a mark that an equal one lacks.
func losesMarks(node, other *manifest.Node) bool {
	loses := node.Marks&^other.Marks != 0
	eachPair(node, other, func(child, twin *manifest.Node) { loses = loses || losesMarks(child, twin) })
	return loses
}

func (a Apply) change(old, sent *version) (*version, error) {
	if a.Method == Replace || a.Method == CreateOrReplace {
		replacement := *sent
		return old.updatedTo(&replacement, patch.Updater)
	}
	if old.apiVersion() != sent.apiVersion() {
		old = old.lifted(sent.apiVersion())
		sent = sent.lifted(sent.apiVersion())
	}
	switch a.Method {
	case ServerSideApply:
		return a.applyOnServer(old, sent)
	case ModuleApply, ClientSideApply:
		return a.applyOnClient(old, sent)
	}
	types := a.MergeTypes
	if len(types) == 0 {
		types = []PatchType{StrategicPatch, MergePatch}
	}
	var err error
	for _, patchType := range types {
		var next *version
		next, err = old.patch(patchType, sent.sent)
		if err == nil {
			return next, nil
		}
	}
	return nil, err
}

// lifted returns a built-in object in the newest version of its kind, and a custom one in the given version.
func (v *version) lifted(customVersion string) *version {
	object := &manifest.Object{Root: v.written().Clone()}
	if v.resource.builtIn {
		kube.Lift(object)
	} else {
		object.Root.Get("apiVersion").Text = customVersion
	}
	lifted := *v
	lifted.sent = object.Root
	lifted.filled = nil
	lifted.resource.APIVersion = object.APIVersion()
	return &lifted
}

func (a Apply) applyOnClient(old, sent *version) (*version, error) {
	root := old.stored().Clone()
	var err error
	if a.Method == ModuleApply {
		root = patch.ModuleApply(root, old.lastApplied, sent.sent.Clone())
	} else {
		root, err = patch.ClientSideApply(root, old.lastApplied, sent.sent.Clone(), old.builtInType())
	}
	if err != nil {
		return nil, old.refuse(ErrInvalid, err)
	}
	next := old.patched(root)
	next.lastApplied = sent.sent
	return old.updatedTo(next, patch.ClientSideApplier)
}

func (a Apply) applyOnServer(old, sent *version) (*version, error) {
	apply := a.serverSide(old)
	if apply.Manager == kubectlManager {
		apply.LastApplied = old.lastApplied
	}
	root, owners, err := apply.Apply(old.stored().Clone(), sent.sent.Clone(), old.allOwners())
	if err != nil {
		return nil, old.refuse(ErrConflict, err)
	}
	next := old.patched(root)
	next.owners = owners
	if err := checkUpdate(old, next); err != nil || apply.LastApplied == nil {
		return next, err
	}
	next.lastApplied = sent.sent
	if len(owners[patch.ClientSideApplier]) == 0 {
		return next, nil
	}
	// kubectl now takes over the fields of client-side apply, and applies again to remove those that it does not send.
	next.owners = owners.Migrated(kubectlManager)
	if again, err := a.applyOnServer(next, sent); err == nil {
		return again, nil
	}
	return next, nil // kubectl only warns
}

// updatedTo finishes a write that is no server-side apply.
func (v *version) updatedTo(next *version, manager string) (*version, error) {
	next.soleOwner = manager
	if v.owners != nil || v.soleOwner != manager {
		next.owners = v.allOwners().Updated(manager, v.stored(), next.stored(), v.mergeType())
	}
	return next, checkUpdate(v, next)
}

func (v *version) refuse(reason, cause error) error {
	return refuse(reason, "%s: %v", &manifest.Object{Root: v.stored()}, cause)
}
