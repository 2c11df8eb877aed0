package convert

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/converter/internal/load"
	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/scan"
	"github.com/kubeplain/kubeplain/internal/cluster"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
)

const removedAdvice = `# Once another tool applies the converted files, move this one into the root module as removed.tf and, in the same
# change, delete the resource blocks that it names. The next apply then forgets the objects and destroys nothing.
# This needs Terraform 1.7 or OpenTofu 1.10. With older ones, run "terraform state rm" on each address instead,
# and delete this file. Either way, then run "kubeplain convert", which records that the objects belong to the folder.
`

// Handover knows which resources Terraform may forget. A removed block holds for every instance of a resource in
// every environment of its root module, so each of them must have been converted in full.
type Handover struct {
	// modules are by the absolute path of the source.
	modules map[string]*moduleHandover
}

type moduleHandover struct {
	// resources are in written order.
	resources []renderer.Resource
	// converted has the addresses with a converted instance, and obstacles the reason why one must stay.
	converted map[string]bool
	obstacles map[string]string
	// unanswered, unless empty, names an environment in which the module gives no answer.
	unanswered string
}

// NewHandover looks at the modules of the scans, also in the environments that the caller did not choose.
func NewHandover(ctx context.Context, jobs []*project.Job, scans []*scan.Scan) *Handover {
	h := &Handover{modules: map[string]*moduleHandover{}}
	for _, s := range scans {
		if s == nil {
			continue
		}
		for _, source := range s.Rendered() {
			if source.Kind == load.Module {
				h.modules[source.Path] = &moduleHandover{converted: map[string]bool{}, obstacles: map[string]string{}}
			}
		}
	}
	for i, job := range jobs {
		h.add(job, scans[i])
	}
	for _, job := range jobs[0].Others {
		if len(h.modulesOf(job)) == 0 {
			continue
		}
		job.Progress = nil
		s, _ := scan.Run(ctx, job) // its messages belong to a run that chooses it
		h.add(job, s)
		h.requireWritten(s)
		scan.CloseAll([]*scan.Scan{s})
	}
	return h
}

func (h *Handover) modulesOf(job *project.Job) []*moduleHandover {
	var modules []*moduleHandover
	for path, module := range h.modules {
		if project.Under(path, job.Sources...) {
			modules = append(modules, module)
		}
	}
	return modules
}

func (h *Handover) add(job *project.Job, s *scan.Scan) {
	if s == nil {
		for _, module := range h.modulesOf(job) {
			module.noAnswerIn(job.Name())
		}
		return
	}
	for _, source := range s.Sources {
		switch module := h.modules[source.Path]; {
		case module == nil || source.Kind != load.Module || source.Outcome == nil:
		case source.Status == scan.NeedsValues || source.Status == scan.Failed:
			module.noAnswerIn(job.Name())
		default:
			module.add(s, source.Outcome)
		}
	}
}

// requireWritten blocks the resources that have no file in a folder which this run does not write.
func (h *Handover) requireWritten(s *scan.Scan) {
	if s == nil || s.Job.Out == "" {
		return
	}
	written := map[[2]string]bool{}
	for _, file := range s.Index.Files {
		for _, step := range file.Steps {
			written[[2]string{file.Source, step}] = true
		}
	}
	for _, source := range s.Rendered() {
		module := h.modules[source.Path]
		for _, object := range source.Outcome.End.Objects {
			if module == nil || written[[2]string{source.Name, object.Step}] || s.Withholds(object) {
				continue
			}
			for _, step := range append([]string{object.Step}, object.ChangedBy...) {
				module.block(cluster.WithoutIndexes(step), "it is not written yet for "+s.Job.Name())
			}
		}
	}
}

// noAnswerIn keeps the first name by alphabet, so that the text is the same whichever environment is chosen.
func (m *moduleHandover) noAnswerIn(name string) {
	if m.unanswered == "" || name < m.unanswered {
		m.unanswered = name
	}
}

func (m *moduleHandover) add(s *scan.Scan, outcome *load.Outcome) {
	for _, resource := range outcome.Resources {
		known := func(other renderer.Resource) bool { return other.Address == resource.Address }
		at := slices.IndexFunc(m.resources, known)
		if at < 0 {
			m.resources = append(m.resources, resource)
		} else if m.resources[at].References == nil { // a job with no folder lists none
			m.resources[at] = resource
		}
	}
	for _, object := range outcome.End.Objects {
		for _, step := range append([]string{object.Step}, object.ChangedBy...) {
			address := cluster.WithoutIndexes(step)
			isReplaced := s.Job.Secrets == project.ExternalSecrets && object.IsSecret()
			switch {
			case s.Withholds(object):
				m.block(address, "it has an object with protected values, which was not written")
			case object.Root.Contains(rendered.Placeholder) && !isReplaced:
				m.block(address, "it has an object with a placeholder")
			default:
				m.converted[address] = true
			}
		}
	}
	m.blockSteps(outcome.End.NotRendered, "it has an instance that is not rendered")
	m.blockSteps(outcome.End.LeftOut, "it has an instance that is left out")
}

func (m *moduleHandover) blockSteps(steps []cluster.Step, reason string) {
	for _, step := range steps {
		pattern := cluster.WithoutIndexes(step.Name)
		m.block(pattern, reason)
		_, isNotRendered := step.Action.(cluster.NotRendered)
		if isNotRendered && (step.Type == "provisioner" || step.Type == "postrender") {
			m.block(strings.TrimSuffix(pattern, "."+step.Type), "it has a "+step.Type+" that is not rendered")
		}
		if step.Type != "module" {
			continue
		}
		for _, resource := range m.resources {
			if cluster.Matches(pattern, resource.Address) {
				m.block(resource.Address, reason)
			}
		}
	}
}

func (m *moduleHandover) block(address, reason string) {
	if earlier := m.obstacles[address]; earlier == "" || reason < earlier {
		m.obstacles[address] = reason
	}
}

// blocks returns the text that makes Terraform forget a source's converted resources, or nil if it has none.
func (h *Handover) blocks(s *scan.Scan, source *scan.Source) []byte {
	if h == nil || h.modules[source.Path] == nil || source.Kind != load.Module {
		return nil
	}
	m := h.modules[source.Path]
	resources := slices.DeleteFunc(slices.Clone(m.resources), func(resource renderer.Resource) bool {
		return !m.converted[resource.Address] && m.obstacles[resource.Address] == ""
	})
	if len(resources) == 0 {
		return nil
	}
	slices.SortFunc(resources, func(a, b renderer.Resource) int { return strings.Compare(a.Address, b.Address) })
	text := append(manifest.AppendComment(nil, "Source: "+source.Name), removedAdvice...)
	for _, resource := range resources {
		text = append(text, '\n')
		if obstacle := m.obstacle(resource.Address); obstacle != "" {
			text = manifest.AppendComment(text, resource.Address+" stays with Terraform: "+obstacle+".")
			continue
		}
		for _, reference := range m.remainingReferences(resource) {
			file := project.DisplayPath(s.Job.Home, project.Absolute(s.Job.Dir, reference.At.File))
			text = manifest.AppendComment(
				text,
				fmt.Sprintf("Also delete the reference in %s, at %s:%d.", reference.From, file, reference.At.Line),
			)
		}
		text = fmt.Appendf(
			text,
			"removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}\n",
			resource.Address,
		)
	}
	return text
}

func (m *moduleHandover) obstacle(address string) string {
	if m.unanswered != "" {
		return "the module is not converted for " + m.unanswered
	}
	return m.obstacles[address]
}

// remainingReferences returns the references to a resource that do not go away with another removed block.
func (m *moduleHandover) remainingReferences(resource renderer.Resource) []renderer.Reference {
	return slices.DeleteFunc(slices.Clone(resource.References), func(reference renderer.Reference) bool {
		return m.converted[reference.From] && m.obstacle(reference.From) == ""
	})
}
