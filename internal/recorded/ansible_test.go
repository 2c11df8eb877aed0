//go:build record

package recorded

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	currentAnsible = flag.String("ansible", "ansible-playbook", "the ansible-playbook of ansible-core 2.20")
	earlierAnsible = flag.String("earlier-ansible", "ansible-playbook-2.16", "the ansible-playbook of ansible-core 2.16")
)

// ansible has the programs of both dialects. The earlier one borrows collections and libraries from the current one.
type ansible struct {
	current, earlier    string
	python, collections string
}

func findAnsible(t *testing.T) ansible {
	a := ansible{current: find(t, *currentAnsible), earlier: find(t, *earlierAnsible)}
	w := newWorkplace(t, nil, nil, nil)
	for program, version := range map[string]string{a.current: "[core 2.20.", a.earlier: "[core 2.16."} {
		if said := w.mustRun(program, "--version"); !strings.Contains(said, version) {
			t.Fatalf("%s is not %sx]:\n%s", program, version, said)
		}
	}
	installed, err := filepath.EvalSymlinks(a.current)
	check(t, err)
	a.python = filepath.Join(filepath.Dir(installed), "python3")
	a.collections = w.mustRun(a.python, "-c", "import kubernetes, ansible_collections as c; print(c.__path__[0], end='')")
	return a
}

// prepare lays out a case, unless its templates could reach beyond its folder.
func (a ansible) prepare(t *testing.T, c *Case) *workplace {
	reaching := regexp.MustCompile(`(?:\b(?:lookup|query|q)\(\s*\\?["']|\bwith_)(?:\w+\.\w+\.)?(pipe|lines|url|password)\b`)
	for name, text := range c.Files {
		if found := reaching.FindStringSubmatch(text); found != nil {
			t.Skipf("the lookup %s runs a command, writes a file or uses the network", found[1])
		}
		if filepath.Ext(name) == ".py" {
			t.Skipf("Ansible might run %s", name)
		}
	}
	w := newWorkplace(t, c.Files, c.Links, c.Env)
	w.env = append(w.env, "ANSIBLE_REMOTE_TMP="+w.home, "ANSIBLE_PIPELINING=true", "ANSIBLE_GATHERING=explicit")
	return w
}

// usePlugins loads the project's plugins of one type.
func usePlugins(w *workplace, kind string) {
	folder, err := filepath.Abs(filepath.Join("testdata", "plugins", kind))
	check(w.t, err)
	w.env = append(w.env, "ANSIBLE_"+strings.ToUpper(kind)+"_PLUGINS="+folder)
}

// playGuarded is play, but skips the case at a task that could act beyond its folder.
// The actions in allowed, separated by spaces, run all the same.
func (a ansible) playGuarded(w *workplace, line commandLine, allowed string, playbooks ...string) bool {
	usePlugins(w, "callback")
	// The short name k8s gets its action, which renders "template", only under "collections: [kubernetes.core]".
	// kubeplain takes that keyword as given.
	alias := w.write("../action/k8s.py",
		"from ansible_collections.kubernetes.core.plugins.action.k8s_info import ActionModule\n")
	report := filepath.Join(w.home, "report")
	w.env = append(w.env, "ANSIBLE_ACTION_PLUGINS="+filepath.Dir(alias), "GUARD_REPORT="+report, "GUARD_ALLOWS="+allowed)
	ok := a.play(w, line, playbooks...)
	if reason, err := os.ReadFile(report); err == nil {
		w.t.Skip(string(reason))
	}
	return ok
}

// play reports whether playbooks succeed. Whatever the inventory says, each host is this machine and this user.
func (a ansible) play(w *workplace, line commandLine, playbooks ...string) bool {
	program, args := a.current, append([]string{"--forks=1"}, playbooks...)
	if line.ansibleVersion != "" && line.ansibleVersion < "2.19" {
		program = a.earlier
		collections := filepath.Join(w.home, ".ansible", "collections")
		check(w.t, os.MkdirAll(collections, 0o755))
		check(w.t, os.Symlink(a.collections, filepath.Join(collections, "ansible_collections")))
	}
	add := func(prefix string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, prefix+value)
			}
		}
	}
	add("--inventory=", line.inventories...)
	add("--limit=", line.host)
	add("--tags=", line.tags...)
	add("--skip-tags=", line.skipTags...)
	add("--vault-password-file=", line.vaultPasswordFile)
	add("--extra-vars=@", line.varFiles...)
	add("--extra-vars=", line.extraVars...)
	for _, pair := range line.vars {
		name, value, _ := strings.Cut(pair, "=")
		add("--extra-vars=", toJSON(w.t, map[string]string{name: value}))
	}
	add("--extra-vars=", toJSON(w.t, map[string]any{
		"ansible_connection": "local", "ansible_become": false, "ansible_python_interpreter": a.python,
	}))
	_, ok := w.run(program, args...)
	return ok
}
