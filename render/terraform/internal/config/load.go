package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubeplain/kubeplain/internal/parallel"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/terraform/internal/syntax"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Loader loads the modules of one input, each once.
type Loader struct {
	context   *value.Context
	parser    *syntax.Parser
	modules   map[string]*Module
	resolved  map[string]string
	installed map[string]Installation
}

// NewLoader returns a loader that parses with the parser.
func NewLoader(context *value.Context, parser *syntax.Parser) *Loader {
	return &Loader{
		context:  context,
		parser:   parser,
		modules:  map[string]*Module{},
		resolved: map[string]string{},
	}
}

// Folder loads the module in a folder.
func (l *Loader) Folder(dir string) (*Module, error) {
	key := l.context.Files.Abs(dir)
	if module := l.modules[key]; module != nil {
		return module, nil
	}
	paths, err := l.list(dir)
	if err != nil {
		return nil, err
	}
	l.modules[key] = l.load(paths, renderer.Input{})
	return l.modules[key], nil
}

// File loads a file with the others of its folder. A text that Terraform would not load, such as standard input,
// stands alone.
func (l *Loader) File(input renderer.Input) *Module {
	input.Path = filepath.Clean(input.Path)
	paths, _ := l.list(filepath.Dir(input.Path))
	if !slices.Contains(paths, input.Path) {
		paths = []string{input.Path}
	}
	return l.load(paths, input)
}

// list returns the files that Terraform loads from a folder, in order of name.
func (l *Loader) list(dir string) (paths []string, err error) {
	entries, err := l.context.Files.ReadDir(dir)
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[entry.Name()] = !entry.IsDir()
	}
	for _, entry := range entries {
		name := entry.Name()
		stem, extension := splitName(name)
		hidden := strings.HasPrefix(extension, ".tf") && names[stem+".tofu"+extension[len(".tf"):]]
		if extension != "" && names[name] && !hidden && name[0] != '.' {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

func splitName(name string) (stem, extension string) {
	for _, extension := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
		if stem, found := strings.CutSuffix(name, extension); found {
			return stem, extension
		}
	}
	return name, ""
}

func (l *Loader) load(paths []string, given renderer.Input) *Module {
	module := &Module{
		Blocks:          map[string]*Block{},
		Locals:          map[string]*hclsyntax.Attribute{},
		Types:           map[string]bool{},
		Files:           len(paths),
		ProviderSources: map[string]string{},
	}
	var overrides []*hclsyntax.Body
	for _, file := range l.parse(paths, given) {
		path := file.path
		l.context.At = render.Range{File: l.context.Files.Name(path)}
		if file.isRead {
			l.context.Use(path, file.size)
		}
		stem, extension := splitName(filepath.Base(path))
		if rest, isTofu := strings.CutPrefix(extension, ".tofu"); isTofu {
			if twin := filepath.Join(filepath.Dir(path), stem+".tf"+rest); l.context.Files.IsFile(twin) {
				module.Hidden = append(module.Hidden, twin)
			}
		}
		switch {
		case l.context.Uncatchable(file.err) != nil:
			module.refuse(new(render.Diagnose(file.err, render.Range{}, render.CodeFile)))
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, file.body)
		default:
			module.add(file.body, false)
		}
	}
	for _, body := range overrides {
		module.add(body, true)
	}
	return module
}

// sourceFile is a configuration file. Its body is of no use if there is an error.
type sourceFile struct {
	path   string
	isRead bool
	size   int
	body   *hclsyntax.Body
	err    error
}

// parse reads and parses files on all cores. After a file that is past a limit, it starts on no other.
func (l *Loader) parse(paths []string, given renderer.Input) []sourceFile {
	files := make([]sourceFile, len(paths))
	parallel.Each(len(paths), func(i int) bool {
		files[i] = l.parseFile(paths[i], given)
		problem, isProblem := errors.AsType[*render.Diagnostic](files[i].err)
		return !isProblem || problem.Code != render.CodeLimit
	})
	return files
}

func (l *Loader) parseFile(path string, given renderer.Input) sourceFile {
	file := sourceFile{path: path}
	var text string
	if path == given.Path && given.Text != nil {
		text = *given.Text
	} else if text, file.err = l.context.Files.ReadText(path); file.err != nil {
		return file
	}
	file.isRead = true
	file.size = len(text)
	file.body, file.err = l.parser.File(l.context.Files.Name(path), text)
	return file
}
