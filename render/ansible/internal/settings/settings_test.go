package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/rootfs"
)

func TestRead(t *testing.T) {
	dir := t.TempDir()
	const text = "[ssh]\r\ninventory = wrong\r\n[defaults]\r\n# a comment\r\nInventory: a.ini,\r\n  b.ini ; both\r\n" +
		"roles_path = roles:$EXTRA/roles:~/roles\r\nhash_behaviour=merge\r\ncollections_path = hidden\r\nerror_on_missing_handler = False\r\n"
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := os.WriteFile(in("ansible.cfg"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := rootfs.Open(dir, []rootfs.Root{{Path: dir}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	got, err := Read(files, "", map[string]string{"HOME": in("home"), "EXTRA": in("extra"), "ANSIBLE_COLLECTIONS_PATH": "one:two"}, false)
	want := Settings{
		File: in("ansible.cfg"), Inventories: []string{in("a.ini"), in("b.ini")}, Collections: []string{in("one"), in("two")},
		RolesPath: []string{in("roles"), in("extra/roles"), in("home/roles")}, Merge: true, IgnoreMissingHandler: true,
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := Read(files, "", map[string]string{"ANSIBLE_HASH_BEHAVIOUR": "mix"}, false); err == nil {
		t.Error("an unknown hash_behaviour was accepted")
	}
}
