package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	kresource "sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// followSettings checks and reads whatever a kustomization names besides its resources and components.
func (s *scan) followSettings(f *folder) {
	k := &f.settings
	for _, field := range f.tree.Entries() {
		switch field.Key {
		case "secretGenerator", "configMapGenerator":
			s.addGeneratorMarks(marksIn(field.Value), field.Key == "secretGenerator")
		default:
			s.marks |= marksIn(field.Value)
		}
	}
	if len(k.HelmCharts) > 0 {
		s.refuseCharts(cmp.Or(f.tree.Get("helmCharts").Range(), f.at))
	}
	for _, path := range slices.Concat(k.Crds, k.Configurations) {
		s.yamlFile(f, path)
	}
	if path, found := k.OpenAPI["path"]; found {
		s.yamlFile(f, path)
	}
	for _, generator := range k.ConfigMapGenerator {
		s.generator(f, generator.KvPairSources, false)
	}
	for _, generator := range k.SecretGenerator {
		s.generator(f, generator.KvPairSources, true)
	}
	s.strategicPatches(f, k.PatchesStrategicMerge)                      //nolint:staticcheck // still built
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // still built
		s.patch(f, patch.Path, patch.Patch)
	}
	s.replacements(f, k.Replacements)
	s.copies = s.copies || len(k.Vars) > 0 //nolint:staticcheck // still built
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		s.plugins(f, entry)
	}
}

func (s *scan) refuseCharts(at render.Range) {
	problem := render.Errorf(at, CodeRefused, "helmCharts are not built, since that runs helm and may fetch the chart")
	s.report(problem.WithHint("pipe `kustomize build --enable-helm` to kubeplain, and name - as the path"), at)
}

// yamlFile returns nil after an error.
func (s *scan) yamlFile(f *folder, path string) *rendered.Document {
	if resolved := s.file(f, path); resolved != "" {
		if document := s.document(resolved); s.checkAliases(document) {
			return document
		}
	}
	return nil
}

// inline returns YAML that a kustomization has as text.
func (s *scan) inline(f *folder, text string) *rendered.Document {
	document := &rendered.Document{Text: text, Origin: s.lineOf(f, text)}
	if at := document.Origin; at.Line > 0 && strings.Contains(strings.TrimSpace(text), "\n") {
		document.Lines.Copy(1, at.File, at.Line+1)
	}
	return document
}

func (s *scan) generator(f *folder, sources types.KvPairSources, isSecret bool) {
	f.objects++
	defer func(others rendered.Marks) {
		s.addGeneratorMarks(s.marks, isSecret)
		s.marks = others
	}(s.marks)
	s.marks = 0
	pairs := slices.Clone(sources.LiteralSources)
	var values []string
	for _, source := range sources.FileSources {
		if _, path, hasKey := strings.Cut(source, "="); hasKey {
			source = path
		}
		values = append(values, string(s.snapshot.content[s.file(f, source)]))
	}
	for _, path := range append(slices.Clone(sources.EnvSources), sources.EnvSource) {
		if path != "" {
			pairs = slices.AppendSeq(pairs, strings.Lines(s.text(s.file(f, path))))
		}
	}
	if !isSecret {
		return
	}
	for _, pair := range pairs {
		if _, value, found := strings.Cut(pair, "="); found {
			pair = value
		}
		values = append(values, strings.Trim(pair, "\"'\n"))
	}
	for _, value := range values {
		s.secrets = append(s.secrets, value)
		if s.options.Secrets != nil {
			s.options.Secrets.Add(value)
		}
	}
}

func (s *scan) addGeneratorMarks(marks rendered.Marks, isSecret bool) {
	if isSecret {
		marks &^= rendered.Protected // a Secret's values are protected anyway, and the tracer finds their copies
	}
	s.generatorMarks |= marks
}

func (s *scan) patch(f *folder, path, text string) {
	if document := s.inline(f, text); text != "" && s.checkAliases(document) {
		s.patches = append(s.patches, document)
	}
	if path == "" {
		return
	}
	if document := s.yamlFile(f, path); document != nil {
		s.patches = append(s.patches, document)
	}
}

// strategicPatches takes each entry as the library does: for a patch if it reads as one, and else for a path.
func (s *scan) strategicPatches(f *folder, entries []types.PatchStrategicMerge) {
	for _, entry := range entries {
		text := string(entry)
		if !s.checkAliases(s.inline(f, text)) {
			continue
		}
		if _, err := newFactory().SliceFromBytes([]byte(text)); err == nil {
			s.patch(f, "", text)
		} else if s.isPath(f, text, err) {
			s.patch(f, text, "")
		}
	}
}

// isPath keeps inline YAML with a fault in it from being quoted as the name of a file.
func (s *scan) isPath(f *folder, entry string, asYAML error) bool {
	if strings.ContainsAny(entry, "\n{") {
		s.failInLibrary(s.lineOf(f, entry), asYAML)
		return false
	}
	return true
}

func newFactory() *kresource.Factory { return provider.NewDepProvider().GetResourceFactory() }

// plugins checks an entry of generators, transformers or validators: inline YAML, a file or a folder.
func (s *scan) plugins(f *folder, entry string) {
	if !s.checkAliases(s.inline(f, entry)) {
		return
	}
	configs, err := resmap.NewFactory(newFactory()).NewResMapFromBytes([]byte(entry))
	if err == nil {
		for _, config := range configs.Resources() {
			s.plugin(f, config, s.lineOf(f, entry))
		}
		return
	}
	if !s.isPath(f, entry, err) {
		return
	}
	named, usable := s.fileOrFolder(f, entry)
	switch {
	case !usable:
	case named.folder != nil && !named.folder.onlyLists:
		problem := render.Errorf(s.lineOf(f, entry), CodeRefused,
			"the kustomization in %s changes the settings of a plugin, which could then name a remote file", entry)
		s.report(problem.WithHint("list files that have the final settings"), problem.Range)
	default:
		if named.folder != nil {
			f.work += named.folder.work
		}
		s.eachFile(named, func(path string) { s.pluginFile(f, path) })
	}
}

// eachFile visits the files of a resource in the order in which they are listed, with repeats.
func (s *scan) eachFile(entry resource, visit func(path string)) {
	if entry.folder == nil {
		visit(entry.file)
		return
	}
	s.budget.Count(int(min(entry.folder.objects, 1<<30)), "objects")
	for _, inner := range entry.folder.resources {
		s.budget.Step()
		s.eachFile(inner, visit)
	}
}

func (s *scan) pluginFile(f *folder, path string) {
	at := render.Range{File: s.options.name(path)}
	s.marks |= s.marksOf(path)
	configs, err := newFactory().SliceFromBytes(s.snapshot.content[path])
	if err != nil {
		s.failInLibrary(at, err)
	}
	for _, config := range configs {
		s.plugin(f, config, at)
	}
}

// builtinSettings has the settings of all built-in plugins that name a file or hold YAML. Their paths start from the
// kustomization that uses the plugin.
type builtinSettings struct {
	types.KvPairSources
	Path           string                      `json:"path"`
	Paths          []types.PatchStrategicMerge `json:"paths"`
	Patch          string                      `json:"patch"`
	Patches        string                      `json:"patches"`
	JSONOp         string                      `json:"jsonOp"`
	TargetFilePath string                      `json:"targetFilePath"`
	Replacements   []types.ReplacementField    `json:"replacements"`
}

func (s *scan) plugin(f *folder, config *kresource.Resource, at render.Range) {
	if config.GetApiVersion() != konfig.BuiltinPluginApiVersion {
		problem := render.Errorf(at, CodeRefused, "%s is a plugin, and kubeplain runs none", config.GetKind())
		s.report(problem.WithHint("pipe the output of kustomize to kubeplain, and name - as the path"), at)
		return
	}
	if config.GetKind() == "HelmChartInflationGenerator" {
		s.refuseCharts(at)
		return
	}
	var settings builtinSettings
	text, err := config.AsYAML()
	if err == nil {
		err = yaml.Unmarshal(text, &settings)
	}
	if err != nil {
		s.failInLibrary(at, err)
		return
	}
	s.generator(f, settings.KvPairSources, config.GetKind() == "SecretGenerator")
	s.strategicPatches(f, settings.Paths)
	s.patch(f, settings.Path, settings.Patch)
	s.patch(f, settings.TargetFilePath, settings.Patches)
	s.patch(f, "", settings.JSONOp)
	s.replacements(f, settings.Replacements)
}
