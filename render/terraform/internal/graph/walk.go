package graph

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/config"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

const codeUnknownArgument = "unknown-argument"

// walk renders the module's manifests and those of its children, or only those of one file. The guesses are the
// unknown repetitions of the calls that lead here: they matter only if a manifest is found.
func (m *module) walk(onlyFile string, guesses []cty.Value) {
	m.Step(4 * len(m.config.Ordered))
	for _, block := range m.config.Ordered {
		switch kind, isManifest := manifestKindOf(block.Type); {
		case onlyFile != "" && block.Range.File != onlyFile:
		case block.Kind == "module" && onlyFile != "":
			m.notRendered(block, "a single file yields only its own resources", "name the folder to render the modules that it calls")
		case block.Kind == "module":
			m.walkCall(block, guesses)
		case block.Kind != "resource":
		case isManifest:
			m.group(block).each(guesses, func(i *instance, guesses []cty.Value) { i.render(kind, guesses) })
		case changesCluster(block.Type):
			m.notRendered(block, "only kubectl_manifest and kubernetes_manifest resources are", "")
		}
	}
}

func changesCluster(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return slices.Contains([]string{"kubernetes", "kubectl", "helm", "kustomization", "k8s"}, provider)
}

// each visits the instances of a group, or a stand-in if they are unknown.
func (g *group) each(guesses []cty.Value, visit func(*instance, []cty.Value)) {
	repetition := g.repetition()
	if len(value.Causes(repetition.Marks())) > 0 || !repetition.IsKnown() {
		guesses = append(slices.Clip(guesses), value.Force(repetition, render.ShapeMap))
	}
	if !repetition.IsKnown() {
		visit(g.standIn(repetition), guesses)
		return
	}
	for _, key := range g.keys(repetition) {
		visit(g.instance(key), guesses)
	}
}

func (m *module) walkCall(call *config.Block, guesses []cty.Value) {
	m.At = call.Range
	m.Check(m.Budget.ChargeEnter())
	defer m.Budget.Leave()
	source := m.source(call)
	switch {
	case !source.IsKnown():
		m.report(source)
		return
	case source.IsNull():
		why := "its source is remote, and it may have manifests"
		if _, installed := m.loader.Installed(m.childKey(call)); installed {
			why = "the installed copy does not match its source or version, and it may have manifests"
		}
		m.notRendered(call, why, "run `terraform get` to install it under .terraform/modules")
		return
	}
	m.survey(call)
	m.group(call).each(guesses, func(i *instance, guesses []cty.Value) {
		child, _ := i.enter()
		child.walk("", guesses)
	})
}

// survey loads the modules below a call even if it has no instance, so that their files count as used, and warns
// of arguments that the module lacks.
func (m *module) survey(call *config.Block) {
	child, _ := (&instance{group: m.group(call), place: m.group(call).place, key: cty.DynamicVal, item: &cty.DynamicVal}).enter()
	if child == nil {
		return
	}
	for name, attribute := range call.Attributes {
		isMeta := slices.Contains([]string{"source", "version", "providers", "depends_on", count, forEach}, name)
		if m.Step(2); !isMeta && child.config.Blocks["var."+name] == nil {
			m.say(&render.Diagnostic{
				Severity: render.Warning, Code: codeUnknownArgument, Range: syntax.Range(attribute.NameRange),
				Message: "the module of " + call.Address + " declares no variable " + name + ", so Terraform would refuse this argument",
			})
		}
	}
	if m.surveyed[child.config] {
		return
	}
	m.surveyed[child.config] = true
	m.Check(m.Budget.ChargeEnter())
	defer m.Budget.Leave()
	for _, block := range child.config.Ordered {
		if block.Kind == "module" {
			child.survey(block)
		}
	}
}

// notRendered says once that a block is left out, unless it surely has no instance.
func (m *module) notRendered(block *config.Block, why, hint string) {
	if m.noticed[block] {
		return
	}
	g := m.group(block)
	if repetition, _ := g.repetition().Unmark(); repetition.IsKnown() && isNone(repetition) {
		return
	}
	m.noticed[block] = true
	m.say(&render.Diagnostic{
		Severity: render.Notice, Code: render.CodeNotRendered, Range: block.Range,
		Message: g.place.address + " is not rendered: " + why, Hint: hint,
	})
}

func isNone(repetition cty.Value) bool {
	if repetition.CanIterateElements() {
		return repetition.LengthInt() == 0
	}
	return repetition.RawEquals(cty.Zero) || repetition.RawEquals(cty.False)
}
