package load

import (
	"slices"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/kube"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// Catalog returns the kinds that the options and some objects define.
func (s *Session) Catalog(objects []*manifest.Object) *kube.Catalog {
	return kube.NewCatalog(slices.Concat(s.CRDs, objects)).For(s.Version)
}

// Upgrade rewrites, if the options ask for it, the API versions that the target cluster no longer serves.
func (s *Session) Upgrade(objects []*manifest.Object) render.Diagnostics {
	if !s.Job.UpgradeAPIs {
		return nil
	}
	var diagnostics render.Diagnostics
	for _, object := range objects {
		diagnostics = append(diagnostics, kube.Upgrade(object, s.Version)...)
	}
	return diagnostics
}

// Normalize brings objects to the form that the options ask for, in place.
func (s *Session) Normalize(objects []*manifest.Object, catalog *kube.Catalog) render.Diagnostics {
	diagnostics := s.Upgrade(objects)
	if s.Job.Normalize == project.AsWritten {
		return diagnostics
	}
	for _, object := range objects {
		if s.Job.Normalize == project.Canonical {
			catalog.Canonical(object)
		} else {
			catalog.Clean(object)
		}
	}
	kube.Sort(objects)
	return diagnostics
}
