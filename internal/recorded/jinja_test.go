//go:build record

package recorded

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestJinja(t *testing.T) {
	record(t, "jinja", findAnsible(t).template)
}

// template renders a case with the template action, in a play whose folder is that of the case.
func (a ansible) template(t *testing.T, c *Case) Answer {
	line, w := parseArgs(t, c.Args), a.prepare(t, c)
	usePlugins(w, "action")
	result := filepath.Join(w.home, "result")
	task := func(source string) []any {
		return []any{map[string]any{"template": map[string]string{"src": source, "dest": result}}}
	}
	roles, tasks := []string{}, []any{}
	for i, name := range line.defaults {
		role := fmt.Sprint("../defaults", i)
		w.write(role+"/defaults/main.yml", c.Files[name])
		roles = append(roles, filepath.Join(w.dir, role))
	}
	if role, source, ok := strings.Cut(line.paths[0], "/templates/"); ok {
		w.write(role+"/tasks/main.yml", toJSON(t, task(source)))
		roles = append(roles, strings.TrimPrefix(role, "roles/"))
	} else {
		tasks = task(line.paths[0])
	}
	play := map[string]any{"hosts": "localhost", "roles": roles, "tasks": tasks}
	if !a.play(w, line, w.write(".play.yml", toJSON(t, []any{play}))) {
		return Answer{Exit: exitTrouble}
	}

	text, err := os.ReadFile(result)
	check(t, err)
	if line.raw {
		return Answer{Stdout: new(string(text))}
	}
	objects, err := readYAML(string(text))
	if err != nil {
		t.Log(err)
		return Answer{Exit: exitTrouble}
	}
	return objectsAnswer(t, objects)
}
