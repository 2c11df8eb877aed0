// Package overlay splits the objects of several environments into a base that they share and an overlay for each.
// It builds every overlay with kustomize before it hands it out, and falls back on blunter forms until each object
// comes out as it went in. Where the files go on disk, and which may be touched, is left to package tree.
package overlay

import (
	"errors"
	"path"
	"slices"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// The folders of the layout.
const (
	BaseFolder     = "base"
	OverlaysFolder = "overlays"
	// TrimmedFolder is an overlay's view of a base that must keep objects which the overlay lacks.
	TrimmedFolder = "_base"
)

// Folder returns the path of an environment's overlay.
func Folder(environment string) string { return path.Join(OverlaysFolder, environment) }

// Environment is what one overlay must build.
type Environment struct {
	Name  string
	Items []*Item
	// Taken has the paths of the overlay's other files, and Notes the comments of its kustomization.
	Taken []string
	Notes []string
}

// Item is a file of an environment, as a full copy.
type Item struct {
	// Path is relative to the overlay.
	Path string
	// Header is the comment that a file of this item starts with.
	Header []byte
	Text   []byte
	// Objects are what the file must build. A file that is not there has none, and is only listed.
	Objects []*manifest.Object
	// Shareable allows its one object into the base and into patches.
	Shareable bool
	// EarlierBase, unless empty, is the file of the base that it was last built from.
	EarlierBase string
	// EarlierPatch, unless nil, is used again if it still gives the object.
	EarlierPatch *Patch
}

// Shared is a file of the base.
type Shared struct {
	// Path is relative to the base.
	Path   string
	Text   []byte
	Object *manifest.Object
	// From is the first item that it stands for, and nil for one that was given.
	From *Item
}

// Patch is a file of an overlay that changes an object of the base.
type Patch struct {
	Path string
	Text []byte
}

// Request is what is to be split.
type Request struct {
	Environments []*Environment
	// Fixed are files of the base that must stay as they are. With Closed, no other may join them.
	Fixed  []*Shared
	Closed bool
	// NewBudget gives the budget of each build.
	NewBudget func() *budget.Budget
}

// Layers are a base and its overlays.
type Layers struct {
	Base []*Shared
	// Overlays are in the order of the environments.
	Overlays []*Overlay
}

// Overlay is how an environment is made from the base.
type Overlay struct {
	// Bases has the items that come from the base. Each other one is a full copy in the overlay.
	Bases   map[*Item]*Shared
	Patches map[*Item]*Patch
	// Kustomizations has their texts, by folder from the overlay.
	Kustomizations map[string][]byte
}

// means says what an attempt may use. Each attempt has fewer than the one before.
type means struct {
	namespace bool
	// settings allows images and replicas, and patches that change a name.
	settings bool
	sharing  bool
}

// Split returns layers of which each overlay builds exactly the objects of its environment.
func Split(request Request) (*Layers, error) {
	var err error
	for _, allowed := range []means{{true, true, true}, {false, true, true}, {false, false, true}, {}} {
		s := &splitter{Request: request, means: allowed, apart: map[*Item]bool{}}
		if allowed.namespace && !s.wantsNamespaces() {
			continue
		}
		var layers *Layers
		for layers, err = s.attempt(); errors.Is(err, errSetApart); {
			layers, err = s.attempt()
		}
		if err == nil {
			return layers, nil
		}
	}
	return nil, err
}

// errSetApart says that no patch gives some objects, so that the next attempt copies them.
var errSetApart = errors.New("some objects cannot be shared")

type splitter struct {
	Request
	means means
	// apart has the items that are not to be shared.
	apart map[*Item]bool
}

func (s *splitter) attempt() (*Layers, error) {
	layers := &Layers{}
	for range s.Environments {
		layers.Overlays = append(layers.Overlays, &Overlay{Bases: map[*Item]*Shared{}, Patches: map[*Item]*Patch{}})
	}
	s.share(layers)
	apartBefore := len(s.apart)
	for i, environment := range s.Environments {
		if err := s.layOver(layers.Base, environment, layers.Overlays[i]); err != nil {
			return nil, err
		}
	}
	if len(s.apart) > apartBefore {
		return nil, errSetApart
	}
	for i, environment := range s.Environments {
		if err := s.verify(layers.Base, environment, layers.Overlays[i]); err != nil {
			return nil, err
		}
	}
	return layers, nil
}

// layOver fills in the patches and kustomizations of an overlay whose Bases are known.
func (s *splitter) layOver(base []*Shared, environment *Environment, overlay *Overlay) error {
	items := slices.DeleteFunc(slices.Clone(environment.Items), func(item *Item) bool {
		return overlay.Bases[item] == nil
	})
	settings := s.settingsFor(environment, items, overlay)
	starts, err := s.withSettings(items, overlay, settings)
	if err != nil {
		return err
	}
	names := newNames(environment.Taken...)
	for _, item := range environment.Items {
		names.take(item.Path)
		if item.EarlierPatch != nil {
			names.take(item.EarlierPatch.Path)
		}
	}
	patches := manifest.NewList()
	for i, item := range items {
		shared := overlay.Bases[item]
		patch, found := s.patchFor(item, shared, starts[i], settings)
		switch {
		case !found && s.means.namespace:
			return errors.New("the field namespace does not say it exactly")
		case !found:
			s.apart[item] = true
		case patch != nil:
			if patch.Path == "" {
				patch.Path = names.free(item.Path, ".patch")
			}
			overlay.Patches[item] = patch
			patches.Items = append(patches.Items, patchEntry(patch, shared.Object))
		}
	}
	settings = append(settings, listField("patches", patches)...)
	overlay.Kustomizations = kustomizations(base, environment, overlay, settings)
	return nil
}
