package gitops

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

const (
	fluxNamespace = "flux-system"
	fluxInterval  = "10m"
)

// fluxSync returns a GitRepository, and a Kustomization for each stage of the folder, which waits for the one before.
func fluxSync(folder Folder) []*manifest.Object {
	objects := []*manifest.Object{
		resource("source.toolkit.fluxcd.io/v1", "GitRepository", fluxNamespace, folder.Name, object(
			entry{"interval", text(fluxInterval)},
			entry{"url", text(fluxURL(folder.RepoURL))},
			entry{"ref", object(entry{"branch", text(cmp.Or(folder.Branch, "main"))})},
		)),
	}
	stages := []int{0}
	for _, o := range folder.Objects {
		stages = append(stages, stageOf(o))
	}
	slices.Sort(stages)
	stages = slices.Compact(stages)
	previous := ""
	for i, stage := range stages {
		name := folder.Name
		if stage > 0 {
			name += "-stage-" + strconv.Itoa(stage)
		}
		spec := object(
			entry{"interval", text(fluxInterval)},
			entry{"sourceRef", object(entry{"kind", text("GitRepository")}, entry{"name", text(folder.Name)})},
			entry{"path", text("./" + folder.Path)},
			entry{"prune", manifest.NewBool(false)},
			entry{"ignore", fluxIgnored(folder.Objects, stage)},
		)
		if previous != "" {
			spec.Set("dependsOn", list(object(entry{"name", text(previous)})))
		}
		if i < len(stages)-1 {
			spec.Set("wait", manifest.NewBool(true))
		}
		if len(stages) > 1 {
			spec.Set("patches", list(dropOtherStages(stage)))
		}
		objects = append(
			objects,
			resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization", fluxNamespace, name, spec),
		)
		previous = name
	}
	return objects
}

func stageOf(o *manifest.Object) int {
	stage, _ := strconv.Atoi(o.Root.Get("metadata", "annotations", fluxStage).Str()) // none is the first
	return stage
}

func dropOtherStages(stage int) *manifest.Node {
	selector := fluxStage
	if stage > 0 {
		selector = fmt.Sprintf("%s!=%d", fluxStage, stage)
	}
	return object(
		entry{"target", object(entry{"annotationSelector", text(selector)})},
		// kustomize wants a kind and a name in the patch, and the target overrides them.
		entry{"patch", text("$patch: delete\napiVersion: v1\nkind: Any\nmetadata:\n  name: any\n")},
	)
}

func fluxIgnored(objects []*manifest.Object, stage int) *manifest.Node {
	var rules []*manifest.Node
	for _, o := range objects {
		if o.Policy == nil || len(o.Policy.Ignored) == 0 || stageOf(o) != stage {
			continue
		}
		// The parts of a target are regular expressions.
		target := object(
			entry{"kind", text(o.Kind())},
			entry{"namespace", text(o.Namespace())},
			entry{"name", text(regexp.QuoteMeta(o.Name()))},
		)
		rules = append(rules, object(entry{"target", target}, entry{"paths", pointers(o.Policy.Ignored)}))
	}
	return list(rules...)
}

// fluxURL rewrites user@host:path, which Flux does not take.
func fluxURL(url string) string {
	if host, path, found := strings.Cut(url, ":"); found && !strings.Contains(url, "://") {
		return "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	return url
}
