// Package varsfile writes the variables file that would supply a run's unknown values, and finds the entries of
// such a file that nobody has filled in yet.
package varsfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// maxPlaces is the most uses that an entry's comment lists.
const maxPlaces = 5

// ByName groups the uses of each unknown value, in order of position, with one use a line.
func ByName(unknowns []render.Unknown) [][]render.Unknown {
	groups := group(unknowns, func(u render.Unknown) string { return u.Name + "\x00" + u.Reason })
	for i, uses := range groups {
		groups[i] = slices.CompactFunc(uses, sameLine)
	}
	return groups
}

func sameLine(a, b render.Unknown) bool {
	return a.Range.File == b.Range.File && a.Range.Line == b.Range.Line
}

func group(unknowns []render.Unknown, key func(render.Unknown) string) [][]render.Unknown {
	byKey := map[string][]render.Unknown{}
	for _, use := range unknowns {
		byKey[key(use)] = append(byKey[key(use)], use)
	}
	var groups [][]render.Unknown
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		slices.SortStableFunc(byKey[name], func(a, b render.Unknown) int { return a.Range.Compare(b.Range) })
		groups = append(groups, byKey[name])
	}
	return groups
}

func byKey(unknowns []render.Unknown) [][]render.Unknown {
	suppliable := slices.DeleteFunc(slices.Clone(unknowns), func(u render.Unknown) bool { return u.Key == "" })
	return group(suppliable, func(u render.Unknown) string { return u.Key })
}

// Entries returns the bare entries that would supply the unknown values.
func Entries(unknowns []render.Unknown) string {
	var out []byte
	for _, uses := range byKey(unknowns) {
		out = appendEntry(out, uses[0].Key, shapeOf(uses))
	}
	return string(out)
}

// Write returns a whole variables file, in which comments say where each value is used and what it must be.
// It also names the environment variables that were read and are not set.
func Write(unknowns, unsetEnv []render.Unknown) string {
	out := []byte("# No value is missing.\n{}\n")
	if len(unknowns) > 0 {
		out = describeUnknowns(unknowns)
	}
	for _, uses := range ByName(unsetEnv) {
		const advice = "The environment variable %s is not set, and counts as empty. " +
			"If a real run has it, pass it with --env."
		out = appendPlaces(appendComment(append(out, '\n'), fmt.Sprintf(advice, uses[0].Name)), uses)
	}
	return string(out)
}

func describeUnknowns(unknowns []render.Unknown) []byte {
	out := fmt.Appendf(nil, "# Values that the sources need. Replace each %s…__, and pass this file with --var-file.\n"+
		"# An entry that still holds a placeholder counts as not supplied.\n",
		strings.TrimSuffix(render.PlaceholderPrefix, "_"))
	for _, uses := range byKey(unknowns) {
		shape := shapeOf(uses)
		out = append(out, '\n')
		for _, use := range uses {
			if use.Description != "" {
				out = appendComment(out, use.Description)
				break
			}
		}
		if uses[0].Reason != "" {
			out = appendComment(out, "Not known offline: "+uses[0].Reason+".")
		}
		if slices.ContainsFunc(uses, func(use render.Unknown) bool { return use.Secret }) {
			out = appendComment(
				out,
				"Secret: keep it out of version control. convert needs it only with --secrets write.",
			)
		}
		for _, line := range shape.describe("") {
			out = appendComment(out, line)
		}
		out = appendEntry(appendPlaces(out, uses), uses[0].Key, shape)
	}
	for _, uses := range ByName(unknowns) {
		if first := uses[0]; first.Key == "" && first.Plugin == "" {
			out = appendComment(
				append(out, '\n'),
				fmt.Sprintf("No variable supplies %s: %s.", first.Name, cmp.Or(first.Reason, "it has no value")),
			)
			out = appendPlaces(appendComment(out, first.Hint), uses)
		}
	}
	return appendStandIns(out, unknowns)
}

func appendEntry(out []byte, key string, value *shape) []byte {
	return manifest.AppendYAML(out, manifest.NewMap(manifest.Field{Key: key, Value: value.sample(key, nil)}))
}

func appendPlaces(out []byte, uses []render.Unknown) []byte {
	uses = slices.CompactFunc(slices.Clone(uses), sameLine)
	for _, use := range uses[:min(len(uses), maxPlaces)] {
		out = appendComment(out, "Used at "+render.Range{File: use.Range.File, Line: use.Range.Line}.String())
	}
	if len(uses) > maxPlaces {
		out = appendComment(out, fmt.Sprintf("and in %d more places", len(uses)-maxPlaces))
	}
	return out
}

func appendComment(out []byte, text string) []byte {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		out = manifest.AppendComment(out, strings.TrimSpace(line))
	}
	return out
}
