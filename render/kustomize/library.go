package kustomize

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/render"
)

// maxCopiedBytes is more than the API server takes in one object.
const maxCopiedBytes = 4 << 20

// schemaLock guards the library's one OpenAPI schema, which a kustomization can replace.
var schemaLock sync.Mutex

// built is an object as the library gives it.
type built struct {
	json []byte
	// origin is the file that has the object or its generator, from the top folder.
	origin    string
	generated bool
}

func (s *scan) runLibrary(top *folder) []*manifest.Object {
	s.at = top.at
	s.budget.Count(int(min(top.objects, 1<<30)), "objects")
	for spent := 0.0; spent < top.work; spent++ {
		s.budget.Step()
	}
	settings := top.settings
	wantsOrigins := slices.Contains(settings.BuildMetadata, types.OriginAnnotations)
	settings.BuildMetadata = append(slices.Clip(settings.BuildMetadata), types.OriginAnnotations)
	s.snapshot.content[top.file], _ = json.Marshal(settings) // it was read from JSON

	var results []built
	err := s.watched(func() (err error) {
		results, err = s.build(top.dir, wantsOrigins)
		return err
	})
	if err != nil {
		if !s.reportBrokenFile() {
			s.failInLibrary(top.at, err)
		}
		return nil
	}
	t := newTracer(s)
	var objects []*manifest.Object
	for _, result := range results {
		if object := s.fromJSON(result.json); object != nil {
			path := s.snapshot.links[filepath.Join(top.dir, result.origin)]
			t.trace(object, path, result.generated)
			objects = append(objects, object)
		}
	}
	s.protectHashes(objects)
	return objects
}

// reportBrokenFile looks for a listed file that the library cannot read, since its own error has no position. It
// reports whether there is one.
func (s *scan) reportBrokenFile() bool {
	for _, f := range s.finished {
		for _, entry := range f.resources {
			if entry.folder == nil {
				s.readFile(entry.file)
			}
			if s.problems.HasErrors() {
				return true
			}
		}
	}
	return false
}

// watched runs the library while the budget looks at the heap and the context, since the library takes neither.
func (s *scan) watched(work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // as on an invalid schema
				done <- fmt.Errorf("%v", cause)
			}
		}()
		done <- work()
	}()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
			s.budget.Step()
		}
	}
}

func (s *scan) build(dir string, keepOrigins bool) ([]built, error) {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	if slices.ContainsFunc(s.finished, func(f *folder) bool { return len(f.settings.OpenAPI) > 0 }) {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	// Each copy in a JSON patch can double its object.
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // as the command has it
	if s.options.Unsorted && s.finished[len(s.finished)-1].settings.SortOptions == nil {
		options.Reorder = krusty.ReorderOptionNone
	}
	if s.options.Unrestricted {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(options).Run(s.snapshot, dir)
	if err != nil {
		return nil, err
	}
	results := make([]built, resources.Size())
	for i, r := range resources.Resources() {
		if origin, _ := r.GetOrigin(); origin != nil { // a patch may have replaced the annotations
			results[i].origin = origin.Path + origin.ConfiguredIn
			results[i].generated = origin.Path == ""
		}
		if !keepOrigins {
			if err = r.SetOrigin(nil); err != nil {
				return nil, err
			}
		}
		if results[i].json, err = r.MarshalJSON(); err != nil {
			return nil, fmt.Errorf("%s %s: %w", r.GetKind(), r.GetName(), err)
		}
	}
	return results, nil
}

// fromJSON returns nil after an error.
func (s *scan) fromJSON(data []byte) *manifest.Object {
	object, _, problems := manifest.ReadFirstObject(s.budget, &rendered.Document{Text: string(data), Origin: s.at})
	s.problems = append(s.problems, problems...)
	return object
}

// quotations finds where the library's errors repeat settings, patches and objects, which may hold secrets.
var quotations = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s) with config: `.*`" +
		`| ?\[patch: ".*"\]| ?literal sources? .*| in object .*|invalid utf8 bytes.*|, Value: .*|node contents:.*` +
		"|`[^`]*`" + `| ?\(?map\[.*| (from|patch) [\[{].*`)
})

// wrappers finds what the library puts before a cause at each level.
var wrappers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`accumulation err='accumulating resources from '[^']*': [^:]*(must resolve to a file|` +
		`file does not exist)': |accumulating (resources|components): |recursed (accumulation of|merging from) `)
})

// goSyntaxID finds the kind and name of an object that the library prints as a value of Go.
var goSyntaxID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`id resid\.ResId\{.*Kind:"([^"]*)".*Name:"([^"]*)", Namespace:"[^"]*"\}`)
})

func (s *scan) failInLibrary(at render.Range, err error) {
	message := wrappers().ReplaceAllString(quotations().ReplaceAllString(err.Error(), ""), "")
	message, _, _ = strings.Cut(strings.ReplaceAll(message, ":\n", ": "), "\n")
	message = goSyntaxID().ReplaceAllString(message, "$1 $2")
	for _, value := range s.secrets {
		if len(value) >= minSecret {
			message = strings.ReplaceAll(message, value, manifest.Masked)
		}
	}
	if s.options.Secrets != nil {
		message = s.options.Secrets.Mask(message)
	}
	if s.options.Files != nil {
		message = strings.ReplaceAll(message, s.options.Files.Dir()+string(filepath.Separator), "")
	}
	s.fail(at, "kustomize: %s", strings.Join(strings.Fields(message), " "))
}
