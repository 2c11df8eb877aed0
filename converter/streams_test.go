package converter

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

func TestPipedValuesReachBothSides(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe has no path")
	}
	dir := t.TempDir()
	if err := recorded.LayOut(dir, map[string]string{"a.j2": "apiVersion: v1\nkind: A\nsize: {{ size }}\n"}, nil); err != nil {
		t.Fatal(err)
	}
	pipe, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	fmt.Fprintln(writer, "size: large")
	writer.Close()
	side := Side{Path: "a.j2", Options: Options{Dir: dir, VarFiles: []VarFile{{Path: fmt.Sprint("/dev/fd/", pipe.Fd())}}}}
	if comparison, diagnostics := Diff(t.Context(), side, side, CompareOptions{}); comparison == nil || !comparison.Equal() {
		t.Error(diagnostics)
	}
}
