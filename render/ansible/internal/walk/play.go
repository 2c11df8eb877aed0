package walk

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/inventory"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/ansible/internal/playbook"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// play is the state of the play under way.
type play struct {
	source *playbook.Play
	frame  *frame
	name   py.Value
	// all are the hosts of the play, and batch those that it is walked for now.
	all, batch []*host
	// vars are the play's own. Defaults and exported are those of the roles that all its tasks see.
	vars, defaults, exported templar.Layers
	public                   []*roleFiles
	// varsFiles are those that can be named without a host. They are nil until they are needed.
	varsFiles                  templar.Layers
	roleNames, dependencyNames []string
	// runs has, for each way to use a role, the hosts for which it has run a task, and those for which it has ended.
	runs     map[string]*roleRuns
	handlers []*handler
	ended    bool
}

type unmatchedPlay struct {
	at      render.Range
	pattern string
}

func (w *walk) runPlay(source *playbook.Play, outer *frame) {
	keywords := source.Keywords
	keywords.Vars = nil
	p := &play{source: source, frame: outer.with(keywords), name: cmp.Or(source.Name, source.Hosts), runs: map[string]*roleRuns{}}
	p.vars, p.frame.vars = withVars(lists.Extend(withVars(nil, source.Vars), outer.vars...), source.Prompts), nil
	w.play = p
	if p.all = w.playHosts(p); len(p.all) == 0 {
		return
	}
	for _, h := range p.all {
		h.progress = progress{}
	}
	sections := w.compilePlay(p)
	if gather, valid := templar.Boolean(source.GatherFacts); gather || !valid {
		w.gathers = true
	}
	for _, batch := range w.batches(p) {
		p.batch = batch
		for _, steps := range sections {
			w.runSteps(steps, batch)
			w.flushHandlers(batch)
		}
		for _, h := range batch {
			if h.failure != nil {
				w.Diagnostics = append(w.Diagnostics, h.failure.diagnostic)
			}
			h.ended = false
		}
		if p.ended {
			break
		}
	}
}

// staticTemplar evaluates what Ansible works out before a play has hosts.
func (w *walk) staticTemplar(f *frame, at render.Range) *templar.Templar {
	return w.Templar(w.scope(w.play, f, nil), w.paths(f, at))
}

// static returns a value that the walk cannot go on without. If it is not known, that has been reported.
func (w *walk) static(t *templar.Templar, raw py.Value, f *frame, at render.Range) (v py.Value, known bool) {
	v = t.Value(raw)
	marker := w.Markers(v)
	if marker != nil && marker.Kind == py.Failed && marker.Err.Code != render.CodeMissing {
		w.abortOn(marker.Err, f, at)
	} else if marker != nil {
		w.report(marker, f, at)
		w.undecided(f, at, "what this names is not walked", marker)
	}
	return v, marker == nil
}

func (w *walk) staticText(t *templar.Templar, raw py.Value, f *frame, at render.Range) (string, bool) {
	if text, ok := raw.(string); ok {
		return text, true
	} else if v, known := w.static(t, raw, f, at); known {
		return strings.TrimSpace(w.spell(v)), true
	}
	return "", false
}

// playKeyword returns the value of a keyword of the play as a list.
func (w *walk) playKeyword(p *play, raw py.Value) []py.Value {
	if raw == nil {
		return nil
	} else if v, known := w.static(w.staticTemplar(p.frame, p.source.At), raw, p.frame, p.source.At); known && !templar.IsOmit(v) {
		return listed(v)
	}
	return nil
}

func (w *walk) playHosts(p *play) []*host {
	patterns := lists.Map(w.playKeyword(p, p.source.Hosts), w.Str)
	if len(patterns) == 0 {
		return nil
	}
	matched := w.match(patterns...)
	if len(matched) == 0 {
		w.unmatched = append(w.unmatched, unmatchedPlay{p.source.At, strings.Join(patterns, ",")})
	} else if w.config.Limit != "" {
		matched = inventory.Among(matched, w.match(w.config.Limit), true)
	}
	for _, order := range w.playKeyword(p, p.source.Order) {
		matched = slices.Clone(matched)
		if order == "sorted" || order == "reverse_sorted" {
			slices.SortFunc(matched, func(a, b *inventory.Host) int { return cmp.Compare(a.Name, b.Name) })
		}
		if order == "reverse_sorted" || order == "reverse_inventory" {
			slices.Reverse(matched)
		}
	}
	return filter(lists.Map(matched, w.host), func(h *host) bool { return h.failure == nil })
}

func (w *walk) batches(p *play) (batches [][]*host) {
	sizes := lists.Map(w.playKeyword(p, p.source.Serial), func(size py.Value) int {
		digits, isShare := strings.CutSuffix(w.Str(size), "%")
		n, valid := py.ParseFloat(digits)
		if !valid {
			py.Fail("serial must be a number or a percentage")
		} else if isShare {
			n = max(n/100*float64(len(p.all)), 1)
		}
		return int(min(n, float64(len(p.all))))
	})
	for rest := p.all; len(rest) > 0; {
		size := len(rest)
		if i := min(len(batches), len(sizes)-1); i >= 0 && sizes[i] > 0 {
			size = min(size, sizes[i])
		}
		batches, rest = append(batches, rest[:size:size]), rest[size:]
	}
	return batches
}

// varsFiles returns the play's vars_files for a host, which may be nil.
func (w *walk) varsFiles(p *play, h *host) templar.Layers {
	cached := &p.varsFiles
	if h != nil {
		cached = &h.varsFiles
	}
	if *cached != nil || p.source == nil || len(p.source.VarsFiles) == 0 {
		return *cached
	}
	*cached = templar.Layers{}
	for _, choices := range p.source.VarsFiles {
		scope := w.merging(append(w.lowerScopes(p, nil, h), *cached, w.config.Extra, magic{walk: w, play: p, host: h}))
		if path := w.varsFile(p, w.Templar(scope, w.paths(p.frame, p.source.At)), choices, h != nil); path != "" {
			vars, err := w.LoadVars(path)
			w.abortOn(err, p.frame, p.source.At)
			*cached = append(*cached, vars)
		}
	}
	return *cached
}

// varsFile returns the first of the choices that exists. Ansible passes over an entry that it cannot name or find.
func (w *walk) varsFile(p *play, t *templar.Templar, choices []py.Value, warn bool) string {
	at, name := p.source.At, ""
	for _, raw := range choices {
		v := t.Value(raw)
		if marker := w.Markers(v); marker != nil && marker.Kind == py.Failed {
			w.abortOn(marker.Err, p.frame, at)
		} else if marker != nil {
			if warn {
				w.warn(p.frame, at, codePassedOver, "an entry of vars_files is passed over, because it needs "+needs(marker), supplyHint)
			}
			return ""
		}
		name = w.spell(v)
		if path, err := t.Find("vars", name); !errors.Is(err, fs.ErrNotExist) {
			w.abortOn(err, p.frame, at)
			return path
		}
	}
	if warn {
		w.warn(p.frame, at, templar.CodeNotFound, "an entry of vars_files is passed over, because there is no file "+name, "")
	}
	return ""
}

// warnOfHosts says so if plays were skipped because the inventory has no host for them.
func (w *walk) warnOfHosts() {
	if len(w.unmatched) == 0 {
		return
	}
	first := w.unmatched[0]
	warning := render.Diagnostic{
		Severity: render.Warning, Code: render.CodeNoHosts, Range: first.at,
		Message: "this play is skipped, because no host matches " + first.pattern,
		Hint:    "give an inventory that has such hosts with -i; `-i localhost,` is one that has only localhost",
	}
	for _, other := range w.unmatched[1:min(len(w.unmatched), maxNotes)] {
		warning.Notes = append(warning.Notes, render.Note{Message: "nor does any match " + other.pattern, Range: other.at})
	}
	w.Diagnostics = append(w.Diagnostics, warning)
}
