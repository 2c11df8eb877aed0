package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
)

// Folder is a folder of a git repository that a controller is to apply.
type Folder struct {
	// Name is any text that tells the folder from the others.
	Name    string
	RepoURL string
	Branch  string
	// Path is relative to the repository, with slashes.
	Path string
	// Cluster is empty for the controller's own.
	Cluster string
	// Namespace stands in where an object names none.
	Namespace string
	Objects   []*manifest.Object
}

// Sync returns the objects that make a tool apply a folder. They prune nothing.
func Sync(tool project.GitOps, folder Folder) []*manifest.Object {
	folder.Name = objectName(folder.Name)
	if tool == project.Flux {
		return fluxSync(folder)
	}
	return []*manifest.Object{application(folder)}
}

var notInName = lazy.Regexp(`[^a-z0-9]+`)

// objectName leaves room for a stage's number, since the name goes into labels.
func objectName(name string) string {
	const maxLength = 50
	clean := strings.Trim(notInName().ReplaceAllString(strings.ToLower(name), "-"), "-")
	if len(clean) > maxLength {
		return fmt.Sprintf("%s-%.4x", clean[:maxLength-9], sha256.Sum256([]byte(name)))
	}
	return cmp.Or(clean, "main")
}

func application(folder Folder) *manifest.Object {
	var ignored []*manifest.Node
	for _, o := range folder.Objects {
		if paths := argoIgnored(o); len(paths) > 0 {
			ignored = append(ignored, object(
				entry{"group", manifest.NewString(o.Group())},
				entry{"kind", text(o.Kind())},
				entry{"namespace", text(o.Namespace())},
				entry{"name", text(o.Name())},
				entry{"jsonPointers", pointers(paths)},
			))
		}
	}
	var options *manifest.Node
	if len(ignored) > 0 {
		options = list(text("RespectIgnoreDifferences=true"))
	}
	destination := entry{"name", text(folder.Cluster)}
	if folder.Cluster == "" {
		destination = entry{"server", text("https://kubernetes.default.svc")}
	}
	return resource("argoproj.io/v1alpha1", "Application", "argocd", folder.Name, object(
		entry{"project", text("default")},
		entry{"source", object(
			entry{"repoURL", text(folder.RepoURL)},
			entry{"targetRevision", text(cmp.Or(folder.Branch, "HEAD"))},
			entry{"path", text(folder.Path)},
		)},
		entry{"destination", object(destination, entry{"namespace", text(cmp.Or(folder.Namespace, "default"))})},
		entry{"syncPolicy", object(
			entry{"automated", object(entry{"prune", manifest.NewBool(false)})},
			entry{"syncOptions", options},
		)},
		entry{"ignoreDifferences", list(ignored...)},
	))
}

// argoIgnored also stands in for "create only", which Argo CD lacks, by ignoring all that the object sets.
func argoIgnored(o *manifest.Object) [][]string {
	switch {
	case o.Policy == nil:
		return nil
	case !o.Policy.CreateOnly:
		return o.Policy.Ignored
	}
	paths := [][]string{{"metadata", "labels"}, {"metadata", "annotations"}}
	for _, field := range o.Root.Fields {
		switch field.Key {
		case "apiVersion", "kind", "metadata":
		case "stringData":
			paths = append(paths, []string{"data"})
		default:
			paths = append(paths, []string{field.Key})
		}
	}
	return paths
}
