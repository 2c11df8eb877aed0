package kustomize

import (
	"regexp"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/lazy"
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// remotePattern has every form that the library would fetch or clone, in lower case.
var remotePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@.*[/:]|github\.com[/:])`)
})

// credentials finds the parts of an address that may hold a token.
var credentials = lazy.Regexp(`(://)[^/]*@|\?.*`)

// IsRemote reports whether kustomize would fetch or clone a path.
func IsRemote(path string) bool {
	path = strings.ToLower(path)
	return (strings.ContainsAny(path, ":@") || strings.HasPrefix(path, "github")) && remotePattern().MatchString(path)
}

func (s *scan) refuseRemote(path string, at render.Range) bool {
	if !IsRemote(path) {
		return false
	}
	shown := credentials().ReplaceAllString(path, "$1")
	problem := render.Errorf(at, CodeRefused, "%s is remote, and kubeplain fetches nothing", shown)
	if shown != path {
		problem.Source = manifest.Masked
	}
	s.report(problem.WithHint("copy it into the repository, as `kustomize localize` does"), at)
	return true
}
