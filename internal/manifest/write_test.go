package manifest

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml/kyaml"

	"github.com/kubeplain/kubeplain/internal/seeded"
)

func TestStringsAreSpelledForEveryReader(t *testing.T) {
	for text, want := range map[string]string{
		"yes": `"yes"`, "0644": `"0644"`, "1e3": `"1e3"`, "null": `"null"`, "12:30": `"12:30"`,
		"2024-01-02": `"2024-01-02"`, "": `""`,
		"0o17": `"0o17"`, "a: b": `"a: b"`, "=": `"="`, "1.2.3": "1.2.3", "500m": "500m", "--port=80": "--port=80",
		"a:b":        "a:b",
		"one\ntwo\n": "|\n  one\n  two", " one\ntwo": "|2-\n   one\n  two", "one\r\ntwo": `"one\r\ntwo"`,
	} {
		if got := string(AppendYAML(nil, NewMap(Field{"v", NewString(text)}))); got != "v: "+want+"\n" {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}

func TestKYAMLHasTheLayoutOfKubectl(t *testing.T) {
	const text = header + "metadata: {labels: {a.b/c: 'yes', 'on': x, 'a b': '', -a: 1.5}}\nlists: [[], [[1], {}], " +
		"[{a: null}, {b: [true, x]}]]\n" +
		"script: \"one\\n  two\\n\\nthree\"\nended: \"a\\n\"\n"
	objects, _ := readText(text, false)
	var got, want bytes.Buffer
	libraryErr := (&kyaml.Encoder{}).FromYAML(strings.NewReader(text), &want)
	if err := errors.Join(WriteKYAML(&got, objects), libraryErr); err != nil {
		t.Fatal(err)
	}
	if got.String() != want.String() {
		t.Errorf("got\n%swant\n%s", got.String(), want.String())
	}
}

func texts() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"yes", "No", "~", "null", "0", "7", "0x", "e", ".", "_", "-", "+", ":", " ", "#", "\n", "\n", "\t", "\r", "'",
		`"`, `\`, "---", "...",
		"a", "é", "\u0085", "\u2028", "\ufeff", "<<", "|", ">", "{", "[", ",", "&", "*", "!", "%", "?", ".inf",
		"2001-12-14",
	})
	joined := rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	return rapid.OneOf(joined, joined, rapid.String())
}

func drawNode(t *rapid.T, depth int) *Node {
	switch kind := rapid.IntRange(0, 6-2*min(depth/3, 1)).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom([]*Node{{}, NewBool(true), NewBool(false), newInt(math.MaxInt64)}).Draw(t,
			"constant").Clone()
	case 1:
		return newInt(rapid.Int64().Draw(t, "integer"))
	case 2:
		return &Node{Kind: Number, Text: formatFloat(rapid.Float64Range(-1e15, 1e15).Draw(t, "float"))}
	case 3, 4:
		return NewString(texts().Draw(t, "text"))
	case 5:
		list := NewList()
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			list.Items = append(list.Items, drawNode(t, depth+1))
		}
		return list
	}
	node := NewMap()
	for range rapid.IntRange(0, 3).Draw(t, "fields") {
		node.Set(texts().Draw(t, "key"), drawNode(t, depth+1))
	}
	return node
}

func TestOutputReadsBack(t *testing.T) {
	writers := map[string]func(io.Writer, []*Object) error{"yaml": WriteYAML, "json": WriteJSON, "kyaml": WriteKYAML}
	seeded.Check(t, func(t *rapid.T) {
		root := NewMap(Field{"apiVersion", NewString("v1")}, Field{"kind", NewString("Thing")}, Field{
			"v",
			drawNode(t, 0),
		})
		for name, write := range writers {
			var first, second bytes.Buffer
			if err := write(&first, []*Object{{Root: root}}); err != nil {
				t.Fatal(name, err)
			}
			got, err := asKubectl(first.String())
			if name == "json" && err == nil {
				got = got.Get("items").Items[0]
			}
			if err != nil || !got.Equal(root) {
				t.Fatalf("%s: kubectl reads %q as %s, %v", name, first.String(), AppendJSON(nil, got), err)
			}
			objects, problems := readText(first.String(), false)
			if err := write(&second, objects); problems != nil || err != nil || first.String() != second.String() {
				t.Fatalf("%s: %q became %q, %v, %v", name, first.String(), second.String(), problems, err)
			}
		}
	})
}

func TestStringsStayStringsInYAML12(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := texts().Draw(t, "text")
		got := map[string]any{}
		written := AppendYAML(AppendComment(nil, text), NewMap(Field{"v", NewString(text)}))
		if err := yaml.Unmarshal(written, &got); err != nil || len(got) != 1 || got["v"] != text {
			t.Fatalf("%q reads as %#v, %v", written, got, err)
		}
	})
}

func newInt(value int64) *Node { return &Node{Kind: Number, Text: strconv.FormatInt(value, 10)} }
