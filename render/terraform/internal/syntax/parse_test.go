package syntax

import (
	"runtime"
	"testing"
	"weak"
)

func TestTreeIsSharedOnlyWhileItIsHeld(t *testing.T) {
	const text = "a = 1\n"
	var parser Parser
	first, _ := parser.File("main.tf", text)
	runtime.GC()
	if second, _ := parser.File("main.tf", text); second != first {
		t.Error("a tree that is held was parsed again")
	}
	dropped := weak.Make(first)
	runtime.GC()
	if dropped.Value() != nil {
		t.Error("the parser keeps a tree that nobody holds")
	}
	if again, err := parser.File("main.tf", text); err != nil || again.Attributes["a"] == nil {
		t.Errorf("got %v, %v", again, err)
	}
}
