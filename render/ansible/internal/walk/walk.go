// Package walk goes through a playbook as ansible-playbook would, runs nothing, and collects the objects that its
// tasks would send to a cluster or write to files.
//
// A [Walker] is shared. Each play is first compiled into steps, with its roles and imports in place, and the steps are
// then taken for all its hosts in lockstep.
//
// Where a condition cannot be decided, the tasks under it are walked in doubt. A doubt is reported only when it
// meets something that matters: an object, a failure, or a change to the inventory. What is set in doubt is unknown.
//
// Failures unwind as in package py. One of a task is caught at that task; any other ends the walk.
package walk

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/pyyaml"
	"github.com/kubeplain/kubeplain/render/ansible/internal/settings"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// The codes of a walk's own messages.
const (
	codeUndecided  = "undecided"
	codePassedOver = templar.CodePassedOver
)

// Config is what all walks of a [Walker] share.
type Config struct {
	Engine   *templar.Engine
	Settings settings.Settings
	// Inventories replace those of Settings.
	Inventories []string
	// Limit is a pattern of the hosts to walk for.
	Limit          string
	Tags, SkipTags []string
	// Defaults lie below all other variables and Extra above them. RunVars are Ansible's own that never change.
	Defaults, Extra templar.Layers
	RunVars         *py.Dict
	// Cluster has objects as JSON texts. If it is nil, the cluster stays empty.
	Cluster []string
}

// Walker walks any number of playbooks and roles, and parses each file once. It is safe for concurrent use.
type Walker struct {
	config Config
	files  *rootfs.Files

	plays     templar.Cache[string, []*playbook.Play]
	tasks     templar.Cache[string, []*playbook.Task]
	metas     templar.Cache[string, *playbook.Meta]
	inventory templar.Cache[struct{}, sharedInventory]
	manifests templar.Cache[[sha256.Size]byte, bool]
	objects   func() ([]py.Value, error)
}

// New returns a walker. It reads nothing yet.
func New(config Config) *Walker {
	objects := sync.OnceValues(func() ([]py.Value, error) { return k8s.ParseObjects(config.Cluster) })
	return &Walker{config: config, files: config.Engine.Files, objects: objects}
}

// walk is the state of one run.
type walk struct {
	*templar.Session
	*Walker
	inventory *inventory.Inventory
	hosts     map[*inventory.Host]*host
	// groups is the variable of that name, and byName has the hosts. Both are nil again when the inventory changes.
	groups, byName *py.Dict
	// varsFolders has what [walk.foldersNamed] has found, until then or until base changes.
	varsFolders map[string][]string
	cluster     *k8s.Cluster
	// top is the folder of the playbook that was named, and base that of the one that has the play.
	top, base string
	play      *play
	roles     map[roleKey]*roleFiles
	outputs   []*rendered.Document
	// writtenTo has the outputs of each path that no task has applied yet.
	writtenTo map[string][]*rendered.Document
	// onMachines has the files that were written, each with the machine that it is on.
	onMachines map[placedFile]bool
	// unmatched has the plays that were skipped for want of hosts.
	unmatched []unmatchedPlay
	// current is the task at which a limit would be met.
	current render.Range
	// aborted says that the failure that is unwinding is none that a task may catch.
	aborted bool
	// ranModules says that a real run could by now have made files that are not here.
	ranModules bool
	// askedEmpty says that a task or lookup has asked a cluster that stays empty.
	askedEmpty bool
	// told keeps the walk from saying anything twice.
	told map[told]bool
	facts
}

func (k *Walker) newWalk(session *templar.Session) *walk {
	w := &walk{Session: session, Walker: k, hosts: map[*inventory.Host]*host{}, roles: map[roleKey]*roleFiles{}, top: k.files.Dir(), base: k.files.Dir()}
	w.told, w.facts = map[told]bool{}, facts{missedFacts: map[string]render.Range{}, factsUsed: map[string]bool{}}
	session.World = w
	return w
}

// open reads the inventory and the cluster.
func (w *walk) open() {
	w.openInventory()
	if w.config.Cluster != nil {
		objects, err := w.objects()
		py.Check(err)
		w.cluster = k8s.NewCluster(objects)
	}
}

// Walk yields the objects of a playbook file or a role folder, and reports whether a hint names the earlier dialect.
func (k *Walker) Walk(budget *budget.Budget, input renderer.Input) (result renderer.Result, advised bool) {
	w := k.newWalk(k.config.Engine.NewSession(budget))
	w.Written, w.writtenTo, w.current = map[string]*templar.WrittenFile{}, map[string][]*rendered.Document{}, render.Range{File: k.files.Name(input.Path)}
	w.onMachines = map[placedFile]bool{}
	if stopped := w.TryAll(func() { w.run(input) }); stopped != nil {
		if w.Report(stopped, w.current); stopped.IsLimit() {
			w.outputs = nil // reading them would only delay the refusal
		}
	}
	w.warnOfHosts()
	w.warnOfFacts()
	result = renderer.Result{Diagnostics: w.Diagnostics, Unknowns: w.Unknowns, Used: w.Used()}
	// The last copy of a text stays too, since it may undo what came after the first.
	seen, last, previous := map[string]bool{}, map[string]*rendered.Document{}, ""
	for _, out := range w.outputs {
		last[out.Text] = out
	}
	for _, out := range w.outputs {
		if out.Text != "" && out.Text != previous && (!seen[out.Text] || last[out.Text] == out) {
			seen[out.Text], previous, result.Documents = true, out.Text, append(result.Documents, *out)
		}
	}
	return result, w.AdvisedEarlier
}

func (w *walk) run(input renderer.Input) {
	path := w.files.Abs(input.Path)
	w.top, w.base = filepath.Dir(path), filepath.Dir(path)
	w.open()
	if w.config.Limit != "" && len(w.match(w.config.Limit)) == 0 {
		py.Check(w.noSuchHost())
	}
	switch {
	case input.Text == nil && w.isDir(path):
		role := &playbook.RoleUse{At: w.current, Name: path}
		w.runPlay(&playbook.Play{At: w.current, Hosts: "localhost", Roles: []*playbook.RoleUse{role}}, &frame{})
	case input.Text != nil && !w.exists(path):
		node, err := pyyaml.ReadOne(w.current.File, *input.Text)
		py.Check(err)
		plays, err := playbook.Plays(w.current.File, node, w.Budget())
		py.Check(err)
		w.runPlays(plays, w.base, &frame{})
	default:
		w.runPlays(load(w, &w.plays, path, playbook.Plays), w.base, &frame{})
	}
}

// runPlays runs the plays of a playbook in a folder, under the keywords of the imports that led to it.
func (w *walk) runPlays(plays []*playbook.Play, folder string, outer *frame) {
	w.Enter()
	for _, entry := range plays {
		w.Step(stepCost)
		w.setBase(folder)
		if w.current = entry.At; entry.Import == nil {
			w.runPlay(entry, outer)
		} else if inner := outer.importing(entry); w.failedHosts() == 0 {
			if path := w.playbookPath(entry, inner); path != "" {
				w.runPlays(load(w, &w.plays, path, playbook.Plays), filepath.Dir(path), inner)
			}
		}
	}
	w.Leave()
}

func (w *walk) playbookPath(entry *playbook.Play, f *frame) string {
	scope := templar.Layers{w.config.Defaults, f.vars, w.config.Extra, magic{walk: w}}
	name, known := w.staticText(w.Templar(scope, templar.Paths{Base: w.base}), entry.Import, f, entry.At)
	if !known {
		return ""
	}
	candidates := []string{w.join(w.base, name)}
	if folder, short := w.inCollection(name); folder != "" {
		candidates = append(candidates, filepath.Join(folder, "playbooks", short+".yml"), filepath.Join(folder, "playbooks", short+".yaml"))
	}
	path, err := w.firstFile(name, candidates)
	w.abortOn(err, f, entry.At)
	return path
}

// load returns what a parser makes of a file. The result is shared, so making it draws on a budget of its own.
func load[T any](w *walk, cache *templar.Cache[string, T], path string, parse func(string, *pyyaml.Node, *budget.Budget) (T, error)) T {
	w.Step(stepCost)
	node, err := w.Load(path)
	if err != nil {
		w.abort(err)
	}
	var result T
	if w.Written[path] != nil {
		result, err = parse(w.files.Name(path), node, w.Budget())
	} else {
		result, err = cache.Get(path, func() (T, error) { return parse(w.files.Name(path), node, w.Budget().Fresh()) })
	}
	if err != nil {
		w.abort(err)
	}
	return result
}

// abort ends the walk, whatever rescue there is.
func (w *walk) abort(err error) {
	w.aborted = true
	py.Check(err)
}

// abortOn ends the walk if there is an error, and gives that the place and the chain of includes.
func (w *walk) abortOn(err error, f *frame, at render.Range) {
	if err != nil {
		w.abort(new(f.locate(err, at)))
	}
}

func (w *walk) exists(path string) bool {
	w.Step(4)
	_, found := w.Optional(path)
	return found
}

func (w *walk) isDir(path string) bool {
	w.Step(4)
	mode, found := w.Optional(path)
	return found && mode.IsDir()
}

// join resolves a path that may be absolute, or start at the home folder.
func (w *walk) join(folder, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && w.Engine.Env.Visible["HOME"] != "" {
		return filepath.Join(w.Engine.Env.Visible["HOME"], rest)
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// firstFile returns the first of the places for a named file at which there is one.
func (w *walk) firstFile(name string, paths []string) (string, error) {
	if i := slices.IndexFunc(paths, func(path string) bool { return w.exists(path) && !w.isDir(path) }); i >= 0 {
		return paths[i], nil
	} else if _, err := w.Engine.Mode(paths[0]); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return "", render.Errorf(render.Range{}, templar.CodeNotFound, "cannot find the file %s", name).
		WithHint("it was looked for as %s", w.files.Name(paths[0]))
}
