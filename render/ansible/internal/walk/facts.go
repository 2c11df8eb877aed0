package walk

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/lists"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// facts tracks what a real run would have gathered, and what the walk has taken for undefined instead.
type facts struct {
	// gathers says that a real run would have facts by now. Among them are those of moduleFacts.
	gathers     bool
	moduleFacts []string
	// missedFacts has where each fact was first looked for, and factsUsed those that were reported as unknown.
	missedFacts map[string]render.Range
	factsUsed   map[string]bool
}

// noteModule notes the facts that a module would set.
func (f *facts) noteModule(action string) {
	module := action[strings.LastIndexByte(action, '.')+1:]
	if !lists.HasWord("setup gather_facts getent package_facts service_facts mount_facts ec2_metadata_facts", module) {
		return
	}
	f.gathers = true
	// These do not start with ansible_.
	name := map[string]string{"package_facts": "packages", "service_facts": "services", "mount_facts": "mount_points", "getent": "getent"}[module]
	if name != "" && !slices.Contains(f.moduleFacts, name) {
		f.moduleFacts = append(f.moduleFacts, name)
	}
}

// isFact reports whether a variable is one that a real run would have gathered.
func (f *facts) isFact(name string) bool {
	rest, prefixed := strings.CutPrefix(name, "ansible_")
	word, _, _ := strings.Cut(rest, "_")
	if !f.gathers {
		return false
	} else if !prefixed {
		return slices.Contains(f.moduleFacts, name) || word == "getent" && slices.Contains(f.moduleFacts, word)
	}
	const others = "ssh become operator parent loop index failed managed limit config collection role play connection port password host verbosity search"
	return py.IsIdentifier(name) && rest != "user" && rest != "python_interpreter" && !lists.HasWord(others, word)
}

// miss notes where a fact was first looked for.
func (w *walk) miss(name string) {
	if _, noted := w.missedFacts[name]; !noted {
		w.missedFacts[name] = w.Here()
	}
}

// warnOfFacts names the facts that `default` or `is defined` has taken for undefined.
func (w *walk) warnOfFacts() {
	hidden := slices.DeleteFunc(slices.Sorted(maps.Keys(w.missedFacts)), func(name string) bool { return w.factsUsed[name] })
	if len(hidden) > 0 && len(w.outputs) > 0 {
		w.Diagnostics = append(w.Diagnostics, render.Diagnostic{
			Severity: render.Warning, Code: codePassedOver, Range: w.missedFacts[hidden[0]],
			Message: "facts are not gathered, so some were taken for undefined, such as " + strings.Join(hidden[:min(len(hidden), maxNotes)], ", "),
			Hint:    "if an object depends on one, supply it with -e",
		})
	}
}
