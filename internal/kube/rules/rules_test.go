package rules

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/kubeplain/kubeplain/internal/kube/schema"
)

func TestTablesNameKnownTypes(t *testing.T) {
	for name := range tables() {
		if known := schema.Named(name); known == nil || len(known.Fields) == 0 {
			t.Errorf("the schema has no struct %s", name)
		}
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed []Rule
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\| (.*?) \\|").FindAllStringSubmatch(string(manual),
		-1) {
		listed = append(listed, Rule{row[1], row[2]})
	}
	if !slices.Equal(listed, All()) {
		t.Errorf("docs/rules.md has\n%v\nand the code\n%v", listed, All())
	}
}

func TestSchedules(t *testing.T) {
	for text, want := range map[string]bool{
		"* * * * *": true, "*/5 0-23/2 1,15 JAN-jun sun": true, "0 0 ? * 6": true, "@hourly": true, "@every 90s": true,
		"5/10 * * * *": true,
		"* * * *":      false, "0 * * * * *": false, "60 * * * *": false, "* 24 * * *": false, "* * 0 * *": false,
		"* * * * 7":   false,
		"*/0 * * * *": false, "5-1 * * * *": false, "@reboot": false, "@every day": false, "* * L * *": false,
	} {
		if isSchedule(text) != want {
			t.Errorf("%q: taken is %v", text, !want)
		}
	}
}
