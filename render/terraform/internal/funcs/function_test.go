package funcs

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEachFunction(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/terraform.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range Names() {
		if !strings.Contains(string(manual), "`"+name[strings.LastIndex(name, ":")+1:]+"`") {
			t.Errorf("docs/terraform.md lacks %s", name)
		}
	}
}
