package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-version"
)

// Local returns path.module for a clean path from the root module. Terraform follows the symbolic links in it.
func (l *Loader) Local(dir string) string {
	if _, found := l.resolved[dir]; !found {
		l.resolved[dir] = filepath.ToSlash(l.context.Files.Resolve(l.context.Base(dir), dir))
	}
	return l.resolved[dir]
}

// IsBelowEmptyFolder reports whether an absent path leads into an empty folder, such as a git submodule that is not
// checked out.
func (l *Loader) IsBelowEmptyFolder(path string) bool {
	for dir := l.context.Files.Abs(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if entries, err := l.context.Files.ReadDir(dir); !errors.Is(err, fs.ErrNotExist) {
			return err == nil && len(entries) == 0
		}
	}
	return false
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
		if _, data, err := l.context.ReadData(l.dataFile("modules/modules.json")); err == nil {
			_ = json.Unmarshal(data, &index) // what cannot be read is not installed
		}
		for _, module := range index.Modules {
			l.installed[module.Key] = module
		}
	}
	module, found := l.installed[key]
	return module, found && l.context.Files.IsDir(l.context.Path(module.Dir))
}

// dataFile returns the path of a file that `init` or `workspace select` writes.
func (l *Loader) dataFile(name string) string {
	return filepath.Join(cmp.Or(l.context.Options.Env.Visible["TF_DATA_DIR"], ".terraform"), name)
}

// SelectedWorkspace returns the workspace that `terraform workspace select` stored, or "default".
func (l *Loader) SelectedWorkspace() (string, error) {
	text, err := l.context.Files.ReadText(l.context.Path(l.dataFile("environment")))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return cmp.Or(strings.TrimSpace(text), "default"), err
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
		host = "s3" + region
		rest = bucket + "/" + rest
	} else if host == "registry.opentofu.org" || host == "registry.terraform.io" {
		host = ""
	}
	return path.Join(host, strings.Replace(rest+"/", ".git/", "/", 1)) + "?" + query
}
