package resources

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/suggest"
	"github.com/kubeplain/kubeplain/internal/wordlist"
)

// blockSchema is what kbst/kustomization 0.9.8 takes in a block.
type blockSchema struct {
	// arguments is a list of words.
	arguments string
	blocks    map[string]blockSchema
	required  string
	single    bool
	// needsContent says that the provider crashes on a block of this type that sets nothing.
	needsContent bool
}

const objectArguments = "group version kind name namespace"

var (
	kustomizeOptionsSchema = blockSchema{
		arguments: "load_restrictor enable_alpha_plugins enable_exec enable_helm helm_path",
		single:    true,
	}
	buildSchema = blockSchema{
		arguments: "path",
		blocks:    map[string]blockSchema{"kustomize_options": kustomizeOptionsSchema},
	}
	generatorOptionsSchema = blockSchema{arguments: "labels annotations disable_name_suffix_hash", single: true}
	fieldOptionsSchema     = blockSchema{arguments: "delimiter index create", single: true, needsContent: true}
	replacementSchema      = blockSchema{arguments: "path", blocks: map[string]blockSchema{
		"source": {
			arguments:    objectArguments + " field_path",
			blocks:       map[string]blockSchema{"options": fieldOptionsSchema},
			single:       true,
			needsContent: true,
		},
		"target": {arguments: "field_paths", needsContent: true, blocks: map[string]blockSchema{
			"select":  {arguments: objectArguments, single: true, needsContent: true},
			"reject":  {arguments: objectArguments, needsContent: true},
			"options": fieldOptionsSchema,
		}},
	}}
	overlaySchema = blockSchema{
		arguments: "common_annotations common_labels components crds generators name_prefix name_suffix namespace " +
			"resources transformers",
		blocks: map[string]blockSchema{
			"config_map_generator": {
				arguments: "name namespace behavior envs files literals",
				blocks:    map[string]blockSchema{"options": generatorOptionsSchema},
			},
			"generator_options": generatorOptionsSchema,
			"helm_charts": {
				arguments: "name version repo release_name namespace include_crds skip_tests values_merge " +
					"values_file values_inline api_versions kube_version",
			},
			"helm_globals":      {arguments: "chart_home config_home", single: true},
			"images":            {arguments: "name new_name new_tag digest"},
			"kustomize_options": kustomizeOptionsSchema,
			"labels":            {arguments: "pairs include_selectors", required: "pairs"},
			"patches": {arguments: "path patch", blocks: map[string]blockSchema{
				"options": {arguments: "allow_kind_change allow_name_change", single: true},
				"target": {
					arguments:    objectArguments + " label_selector annotation_selector",
					single:       true,
					needsContent: true,
				},
			}},
			"replacements": replacementSchema,
			"replicas":     {arguments: "name count"},
			"secret_generator": {
				arguments: "name namespace behavior type envs files literals",
				blocks:    map[string]blockSchema{"options": generatorOptionsSchema},
			},
			"vars": {arguments: "name", blocks: map[string]blockSchema{
				"obj_ref":   {arguments: objectArguments + " api_version", single: true, needsContent: true},
				"field_ref": {arguments: "field_path", single: true, needsContent: true},
			}},
		},
	}
)

// check returns the error with which the provider refuses a block. The name is the block's type.
func (s blockSchema) check(name string, block *manifest.Node) error {
	if s.required != "" && (block.Get(s.required) == nil || block.Get(s.required).Is(manifest.Null)) {
		return fmt.Errorf("the block %s needs the argument %s", name, s.required)
	}
	if s.needsContent && setsNothing(block) {
		return fmt.Errorf("the block %s sets nothing, on which the provider crashes; fill it in or remove it", name)
	}
	for _, field := range block.Entries() {
		inner, isBlock := s.blocks[field.Key]
		switch {
		case !isBlock && !wordlist.Has(s.arguments, field.Key):
			return s.unknownArgument(name, field.Key)
		case inner.single && len(field.Value.Elements()) > 1:
			return fmt.Errorf("%s takes only one block %s", name, field.Key)
		case name == "config_map_generator" && field.Key == "behavior" && !isBehavior(field.Value):
			return fmt.Errorf("the behavior of a %s must be create, replace or merge", name)
		case !isBlock:
			continue
		}
		for _, item := range field.Value.Elements() {
			if err := inner.check(field.Key, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s blockSchema) unknownArgument(name, key string) error {
	known := slices.AppendSeq(strings.Fields(s.arguments), maps.Keys(s.blocks))
	if nearest := suggest.Nearest(key, slices.Values(known)); nearest != "" {
		return fmt.Errorf("%s has no argument %s; did you mean %s?", name, key, nearest)
	}
	return fmt.Errorf("%s has no argument %s; put that field in a kustomization file", name, key)
}

func isBehavior(node *manifest.Node) bool {
	return node.Is(manifest.Null) || node.Marks.Has(rendered.Placeholder) ||
		wordlist.Has("create replace merge", node.Text)
}

// setsNothing reports whether all values in a block are null or empty, which the provider takes for no block.
func setsNothing(block *manifest.Node) bool {
	isEmpty := true
	block.Walk(func(node *manifest.Node) { isEmpty = isEmpty && (node.Text == "" || node.Is(manifest.Null)) })
	return isEmpty
}
