package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// apiPackage is one version of one API group.
type apiPackage struct {
	group   string
	version string
	// prefix starts the names of its types in the table: "apps.", "apps/v1beta1.", and nothing for the core group.
	prefix string
	types  map[string]*declaration
}

// declaration is a type with what is needed to read it.
type declaration struct {
	name    string
	in      *apiPackage
	body    ast.Expr
	imports map[string]string
	// markers are the comments above it that start with a plus, such as +genclient.
	markers map[string]string
}

func readPackage(folder string) (*apiPackage, error) {
	p := &apiPackage{version: filepath.Base(folder), types: map[string]*declaration{}}
	switch short := filepath.Base(filepath.Dir(folder)); {
	case short == "core":
	case p.version == "v1":
		p.prefix = short + "."
	default:
		p.prefix = short + "/" + p.version + "."
	}
	names, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if strings.Contains(filepath.Base(name), "generated") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		p.read(file)
	}
	return p, nil
}

func (p *apiPackage) read(file *ast.File) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath := unquote(spec.Path)
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = importPath
	}
	previous := file.Package
	for _, decl := range file.Decls {
		if general, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range general.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					p.types[spec.Name.Name] = &declaration{
						spec.Name.Name,
						p,
						spec.Type,
						imports,
						markers(file, previous, decl.Pos()),
					}
				case *ast.ValueSpec:
					if spec.Names[0].Name == "GroupName" {
						p.group = unquote(spec.Values[0].(*ast.BasicLit))
					}
				}
			}
		}
		previous = decl.End()
	}
}

func markers(file *ast.File, from, to token.Pos) map[string]string {
	found := map[string]string{}
	for _, group := range file.Comments {
		if group.Pos() < from || group.End() > to {
			continue
		}
		for line := range strings.Lines(group.Text()) {
			if marker, ok := strings.CutPrefix(strings.TrimSpace(line), "+"); ok {
				name, value, _ := strings.Cut(marker, "=")
				found[name] = value
			}
		}
	}
	return found
}

func unquote(literal *ast.BasicLit) string {
	text, _ := strconv.Unquote(literal.Value) // the parser has checked it
	return text
}

// lifetime returns the minor releases that added and removed a kind. Zero stands for unknown and for never.
func (d *declaration) lifetime() (introduced, removed int) {
	minor := func(event string, otherwise int) int {
		value, err := strconv.Atoi(strings.TrimPrefix(d.markers["k8s:prerelease-lifecycle-gen:"+event], "1."))
		if err != nil {
			return otherwise
		}
		return value
	}
	introduced = minor("introduced", 0)
	if introduced == 0 || !strings.Contains(d.in.version, "alpha") && !strings.Contains(d.in.version, "beta") {
		return introduced, 0
	}
	// Unless it says otherwise, a prerelease is deprecated after three releases and removed after three more.
	return introduced, minor("removed", minor("deprecated", introduced+3)+3)
}
