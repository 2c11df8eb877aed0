//go:build record

package recorded

import (
	"encoding/json"
	"testing"
)

// endstateActions are what these playbooks may use besides the harmless actions.
const endstateActions = "command shell k8s_json_patch k8s_scale find stat assemble"

func TestEndstate(t *testing.T) {
	a := findAnsible(t)
	k := startLiveCluster(t)
	record(t, "endstate", func(t *testing.T, c *Case) Answer { return endState(t, a, k, c) })
}

// endState plays a case on a real server, and answers with the objects that are there afterwards.
func endState(t *testing.T, a ansible, k liveCluster, c *Case) Answer {
	line := parseArgs(t, c.Args)
	play := func(playbook string) ([]json.RawMessage, bool) {
		w := a.prepare(t, c)
		w.env = append(w.env, "KUBECONFIG="+k.Kubeconfig)
		// For the playbooks that name these by path.
		w.link("bin/kubectl", k.kubectl)
		w.link("admin.conf", k.Kubeconfig)
		return k.after(w, c, func() bool { return a.playGuarded(w, line, endstateActions, playbook) })
	}

	w := newWorkplace(t, nil, nil, nil)
	dumps, ok := play(line.paths[0])
	switch {
	case !ok:
		return Answer{Exit: exitTrouble}
	case line.command == "render":
		if c.Objects != nil && k.difference(w, jsonLines(*c.Objects), dumps) == "" {
			return objectsAnswer(t, jsonLines(*c.Objects))
		}
		return Answer{Objects: new(content(t, dumps, authorship(t, dumps)))}
	case line.paths[1] == WantFile:
		return wantAnswer(t, c, k.difference(w, objectsIn(t, c, WantFile), dumps), dumps)
	}
	others, ok := play(line.paths[1])
	if !ok {
		return Answer{Exit: exitTrouble}
	}
	if k.difference(w, dumps, others) != "" {
		return Answer{Exit: exitFindings}
	}
	return Answer{}
}
