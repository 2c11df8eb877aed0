package inventory

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rendered"
	"github.com/kubeplain/kubeplain/internal/renderer"
	"github.com/kubeplain/kubeplain/internal/rootfs"
	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
)

func smallLimits() budget.Limits {
	limits := budget.DefaultLimits()
	limits.Work = 200_000
	limits.Size = 1 << 20
	limits.Count = 500
	return limits
}

func openFiles(t testing.TB, dir string) *rootfs.Files {
	t.Helper()
	files, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, smallLimits())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := files.Close(); err != nil {
			t.Error(err)
		}
	})
	return files
}

// readText reads an inventory as if a task had written it.
func readText(t testing.TB, files *rootfs.Files, name, text string) (*Inventory, error) {
	session := templar.NewEngine(templar.Config{Options: renderer.Options{Files: files}}).NewSession(budget.New(t.Context(), smallLimits()))
	session.Written = map[string]*templar.WrittenFile{files.Abs(name): {Document: rendered.Document{Text: text}}}
	r := &reader{Inventory: newInventory(session.Budget()), session: session}
	var failure error
	if limit := r.budget.Run(func() { failure = r.file(files.Abs(name)) }); limit != nil {
		failure = limit
	}
	if failure != nil {
		return nil, new(render.Diagnose(failure, r.at, ""))
	}
	r.Settle()
	return r.Inventory, nil
}

const sample = `lone
[web]
web[08:10]:2222 role="front end" # a comment
[db]
db-[a:c:2].example.com
[2001:db8::1]:22
[prod:children]
web
db
`

func TestMatch(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		shared, err := readText(t, openFiles(t, t.TempDir()), "hosts.ini", text)
		if err != nil {
			t.Fatal(err)
		}
		for pattern, want := range map[string]string{
			"web":            "web08 web09 web10",
			"db":             "db-a.example.com db-c.example.com 2001:db8::1",
			"ungrouped":      "lone",
			"!db:&prod":      "web08 web09 web10",
			"web[1:], lone":  "web09 web10 lone",
			"web[-1]:web[0]": "web10 web08",
			"*.example.com":  "db-a.example.com db-c.example.com",
			"~web0[89]":      "web08 web09",
			"2001:db8::1":    "2001:db8::1",
			"localhost":      "localhost",
			"absent":         "",
		} {
			hosts, err := shared.Clone(budget.New(t.Context(), smallLimits())).Match(pattern)
			if got := strings.Join(Names(hosts), " "); got != want || err != nil {
				t.Errorf("%s matches %q (%v), want %q", pattern, got, err, want)
			}
		}
	}
}

func TestCloneLeavesTheOriginalAlone(t *testing.T) {
	shared, err := readText(t, openFiles(t, t.TempDir()), "hosts", sample)
	if err != nil {
		t.Fatal(err)
	}
	clone := shared.Clone(shared.budget)
	clone.Join(clone.Group("web"), clone.Find("lone"))
	if before, after := shared.GroupsOf(shared.Find("lone")), clone.GroupsOf(clone.Find("lone")); len(before) != 1 || len(after) != 3 {
		t.Errorf("lone is in %d groups and its copy in %d, want 1 and 3", len(before), len(after))
	}
}

func TestRefusals(t *testing.T) {
	files := openFiles(t, t.TempDir())
	for _, c := range []struct{ name, text, want string }{
		{"hosts", "a\nb[1", "hosts:2: the host b[1 has a bad range"},
		{"hosts", "b[01:100]", "bad range"},
		{"hosts", "n[0:99999]-[0:99999]", "count limit"},
		{"hosts", "a x='1", "never closed"},
		{"hosts", "a b", "name=value"},
		{"hosts", "[a:var]", "no known kind"},
		{"hosts", "\n[a:vars]\nx=1", "hosts:2: the group a is never declared"},
		{"hosts", "[a:children]\nb\n[b:children]\na", "contain itself"},
		{"hosts.yml", "plugin: aws_ec2", "plugin"},
		{"hosts.yml", "all:\n  hosts: [a]", "hosts.yml:2: hosts must be a dictionary"},
		{"hosts.yml", "all: {vars: {ansible_group_priority: high}}", "whole number"},
	} {
		if _, err := readText(t, files, c.name, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v, want %q", c.text, err, c.want)
		}
	}
}

func TestFolderLeavesOutWhatIsNoInventory(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.ini": "one", "b.sh": "#!/bin/sh\necho", "notes.md": "not hosts", "z.yml": "all: {hosts: {two: }}"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	session := templar.NewEngine(templar.Config{Options: renderer.Options{Files: openFiles(t, dir)}}).NewSession(budget.New(t.Context(), smallLimits()))
	v, err := Read(session, []string{".", "three,"})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(Names(v.Hosts()), " "); got != "one two three" || len(session.Diagnostics) != 1 {
		t.Errorf("hosts are %q with the warnings %v", got, session.Diagnostics)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample, "prod:!web[0]")
	f.Add("[all:vars]\nx={'a': [1, '{{ b }}']}\nansible_group_priority=3", "~a.*")
	f.Add("all:\n  children:\n    a: &a\n      hosts: {'n[1:3]:22': {x: 1}}\n    b: {children: {c: *a}}", "n*,&a[1-2]")
	files := openFiles(f, f.TempDir())
	f.Fuzz(func(t *testing.T, text, pattern string) {
		v, err := readText(t, files, "hosts", text)
		if err != nil {
			return
		}
		v = v.Clone(budget.New(t.Context(), budget.DefaultLimits()))
		if all := v.Members(v.Group(All)); len(all) != len(v.Hosts()) {
			t.Errorf("all has %d of %d hosts", len(all), len(v.Hosts()))
		}
		matched, _ := v.Match(pattern) // a bad pattern matches nothing
		for _, host := range matched {
			if v.Find(host.Name) != host || !host.Implicit && len(v.GroupsOf(host)) == 0 {
				t.Errorf("%q is not in the inventory, or in no group", host.Name)
			}
		}
	})
}
