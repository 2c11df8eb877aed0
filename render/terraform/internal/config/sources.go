package config

import (
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

// Local returns path.module for a clean path from the root module. Terraform follows the symbolic links in it.
func (l *Loader) Local(dir string) string {
	if _, found := l.resolved[dir]; !found {
		l.resolved[dir] = filepath.ToSlash(l.context.Resolve(l.context.Base(dir), dir))
	}
	return l.resolved[dir]
}

// Installation is a remote module that `init` has put into a folder, which is relative to the root module.
type Installation struct {
	Key, Source, Version, Dir string
}

// Installed finds a remote module by the names of the module calls that lead to it, joined by dots.
func (l *Loader) Installed(key string) (Installation, bool) {
	if l.installed == nil {
		l.installed = map[string]Installation{}
		var index struct{ Modules []Installation }
		if _, data, err := l.context.ReadData(".terraform/modules/modules.json"); err == nil {
			l.context.Parsing(string(data))
			_ = json.Unmarshal(data, &index) // what cannot be read is not installed
		}
		for _, module := range index.Modules {
			l.installed[module.Key] = module
		}
	}
	module, found := l.installed[key]
	l.context.Step(value.FileSteps + value.NodeSteps*(len(module.Source)+len(module.Version)))
	return module, found && l.context.Files.IsDir(l.context.Path(module.Dir))
}

// Serves reports whether the installed module is the one that a call names. The constraint may be empty.
func (i Installation) Serves(source, constraint string) bool {
	if plainSource(source) != plainSource(i.Source) {
		return false
	}
	if constraint == "" {
		return true
	}
	wanted, wantedErr := version.NewConstraint(constraint)
	installed, installedErr := version.NewVersion(i.Version)
	return wantedErr == nil && installedErr == nil && wanted.Check(installed)
}

// plainSource drops what `init` adds as it spells a source out: the protocol, the default registry and ".git".
func plainSource(source string) string {
	address, query, _ := strings.Cut(source, "?")
	if arguments, err := url.ParseQuery(query); err == nil {
		query = arguments.Encode()
	}
	for _, separator := range []string{"::", "://"} {
		if _, rest, found := strings.Cut(address, separator); found {
			address = rest
		}
	}
	for range 2 { // init escapes what is escaped already
		if unescaped, err := url.PathUnescape(address); err == nil {
			address = unescaped
		}
	}
	host, rest, _ := strings.Cut(strings.ReplaceAll(strings.Replace(address, ":443/", "/", 1), ":", "/"), "/")
	if strings.Contains(host, ".") { // else it is the namespace in a default registry, whose case stays
		host = strings.ToLower(host)
	}
	if bucket, region, isS3 := strings.Cut(host, ".s3"); isS3 && strings.HasSuffix(host, ".amazonaws.com") {
		host, rest = "s3"+region, bucket+"/"+rest
	} else if host == "registry.opentofu.org" || host == "registry.terraform.io" {
		host = ""
	}
	return path.Join(host, strings.Replace(rest+"/", ".git/", "/", 1)) + "?" + query
}
