//go:build record

package recorded

import (
	"regexp"
	"testing"
)

func TestKustomize(t *testing.T) {
	kustomize := find(t, "kustomize")
	a := findAnsible(t)
	remote := regexp.MustCompile(`git@|github\.com|://[\w.-]*`)
	record(t, "kustomize", func(t *testing.T, c *Case) Answer {
		for _, text := range c.Files {
			for _, address := range remote.FindAllString(text, -1) {
				// Cases keep these two hosts for URLs that are only values.
				if address != "://docs.example.com" && address != "://www.example.com" {
					t.Skipf("kustomize might download from %s", address)
				}
			}
		}
		path := parseArgs(t, c.Args).paths[0]
		if _, isPlaybook := c.Files[path]; isPlaybook {
			return a.playbook(t, c)
		}
		output, ok := newWorkplace(t, c.Files, c.Links, c.Env).run(kustomize, "build", path)
		if !ok {
			return Answer{Exit: exitTrouble}
		}
		objects, err := readYAML(output)
		check(t, err)
		return objectsAnswer(t, objects)
	})
}
