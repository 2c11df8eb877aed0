package load

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/internal/recorded"
)

func TestCopiesOfAliasesCountTowardsTheMemoryOfAllInputs(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{}
	for i := range 20 {
		lists := "a: &a [" + strings.Repeat("1,", 50) + "], b: [" + strings.Repeat("*a,", 50) + "]"
		files[fmt.Sprint(i, ".yaml")] = "{apiVersion: v1, kind: A, " + lists + "}"
	}
	if err := recorded.LayOut(dir, files, nil); err != nil {
		t.Fatal(err)
	}
	job, _ := project.Named([]string{"."}, project.Settings{Options: project.Options{Dir: dir}})
	s, problems := Open(t.Context(), job)
	if s == nil {
		t.Fatal(problems)
	}
	defer s.Close()
	s.Limits.Memory = 2 << 20
	_, diagnostics := s.Run(s.Load)
	if len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, "together are past the memory limit") {
		t.Error(diagnostics)
	}
}
