package syntax

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"pgregory.net/rapid"

	"github.com/kubeplain/kubeplain/internal/seeded"
)

func TestPlainTextIsWhatHCLMakesOfIt(t *testing.T) {
	pieces := []string{"$", "%", "{", "}", "~", `"`, `\`, "\n", "\r", "\x00", "\xff", "a", " ", "e\u0301", byteOrderMark}
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "text"), "")
		plain := plainText("t", text)
		if plain == nil {
			return
		}
		parsed, err := parseTemplate("t", text, hcl.InitialPos)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := plain.Value(nil)
		if want, _ := parsed.Value(nil); !got.RawEquals(want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}
