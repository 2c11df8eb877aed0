package converter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubeplain/kubeplain/internal/recorded"
)

func TestCopiesOfAliasesCountTowardsTheMemoryOfAllInputs(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{}
	for i := range 10 {
		files[fmt.Sprint(i, ".yaml")] = "{apiVersion: v1, kind: A, a: &a [" + strings.Repeat("1,", 50) + "], b: [" + strings.Repeat("*a,", 50) + "]}"
	}
	if err := recorded.LayOut(dir, files, nil); err != nil {
		t.Fatal(err)
	}
	s, problems := openSession(t.Context(), nil, Options{Dir: dir}, nil)
	if s == nil {
		t.Fatal(problems)
	}
	defer s.close()
	s.limits.Memory = 1 << 20
	if _, diagnostics := s.objects([]string{"."}); len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, "together are past the memory limit") {
		t.Error(diagnostics)
	}
}
