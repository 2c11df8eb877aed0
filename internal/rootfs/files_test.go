package rootfs

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/recorded"
)

func TestFilesStayUnderTheRoots(t *testing.T) {
	top := t.TempDir()
	err := recorded.LayOut(top,
		map[string]string{"root/a": "inside", "root/large": "12345678901", "second/b": "second", "outside": "secret", "root-2/c": "secret"},
		map[string]string{
			"root/relative": "a", "root/absolute": filepath.Join(top, "root", "a"), "root/across": "../second/b",
			"root/out": "../outside", "root/up": "..", "root/loop": "loop",
		})
	if err != nil {
		t.Fatal(err)
	}
	files, err := Open(filepath.Join(top, "root"), []Root{{Path: "."}, {Path: "../second"}}, budget.Limits{File: 10})
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	for path, want := range map[string]string{
		"a": "inside", "relative": "inside", "absolute": "inside", "across": "second", "../second/b": "second", "up/root/a": "inside",
		"../outside": "outside the root", "../absent": "outside the root", "../root-2/c": "outside the root", "out": "outside the root",
		"up/outside": "outside the root", "loop": "cannot read loop", ".": "it is a folder", "large": "size limit",
	} {
		got, err := files.ReadText(path)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if _, err := files.ReadText("a/below"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("below a file: %v", err)
	}
}

func TestAnEntryIsReadAsItsPathIs(t *testing.T) {
	top := t.TempDir()
	err := recorded.LayOut(top,
		map[string]string{"root/plain": "a\r\n", "root/empty": "", "root/.git/config": "x", "root/.GIT.": "x", "other": "x"},
		map[string]string{"root/link": "plain", "root/token": ".git/config", "root/out": "../other", "root/up": ".git"})
	if err != nil {
		t.Fatal(err)
	}
	files, err := Open(filepath.Join(top, "root"), []Root{{Path: "."}}, budget.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	defer files.Close()
	entries, _ := files.ReadDir(".")
	read := map[string]string{}
	for _, entry := range entries {
		if text, err := files.ReadEntry(".", entry); err == nil {
			read[entry.Name()] = text
		}
		if inner, _ := files.ReadSubfolder(".", entry); len(inner) > 0 {
			t.Errorf("%s shows %v", entry.Name(), inner)
		}
	}
	if want := map[string]string{"plain": "a\n", "link": "a\n", "empty": ""}; !maps.Equal(read, want) {
		t.Errorf("read %q, want %q", read, want)
	}
}

func TestTextIsThatOfTheCleanFile(t *testing.T) {
	for _, data := range []string{"é\n", "é\r", "\ufeffé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got, err := Text([]byte(data)); got != "é\n" || err != nil {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}
