package typed

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// hashedAsField has the sets of scalars whose items are hashed with a closing semicolon, as the fields of a block are.
var hashedAsField = map[string]bool{
	"external_ips":                   true,
	"load_balancer_source_ranges":    true,
	"match_expression.values":        true,
	"match_label_expressions.values": true,
	"match_label_keys":               true,
	"supplemental_groups":            true,
}

// inOrder returns the items of a set as the provider lists them: each once, by the decimal text of its CRC-32.
// That order reaches the cluster, where another would show in `kubectl diff`.
func (a *Argument) inOrder(items []*manifest.Node) []*manifest.Node {
	if !a.unordered || len(items) < 2 {
		return items
	}
	type hashed struct {
		code string
		item *manifest.Node
	}
	var set []hashed
	seen := map[string]*manifest.Node{}
	for _, item := range items {
		text := a.hashedText(item)
		if earlier := seen[text]; earlier != nil {
			item.Walk(func(part *manifest.Node) { earlier.Mark(part.Marks) })
			continue
		}
		seen[text] = item
		set = append(set, hashed{strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 10), item})
	}
	slices.SortStableFunc(set, func(x, y hashed) int { return cmp.Compare(x.code, y.code) })
	ordered := make([]*manifest.Node, len(set))
	for i, entry := range set {
		ordered[i] = entry.item
	}
	return ordered
}

func (a *Argument) hashedText(item *manifest.Node) string {
	if a.Block == nil && byPath(hashedAsField, a.path) {
		return item.Text + ";"
	}
	if a.Block == nil {
		return item.Text
	}
	// The blocks of sets hold only text, numbers and other sets of blocks.
	var text strings.Builder
	for _, name := range slices.Sorted(a.Block.Names()) {
		inner := a.Block.Argument(name)
		given := item.Get(name)
		text.WriteString(name + ":")
		switch {
		case inner.Block != nil:
			text.WriteString("{")
			for _, body := range inner.inOrder(blocksOf(given)) {
				text.WriteString("<" + inner.hashedText(body) + ">;")
			}
			text.WriteString("}")
		case isAbsent(given):
			text.WriteString(inner.unwritten().Text)
		default:
			text.WriteString(given.Text)
		}
		text.WriteString(";")
	}
	return text.String()
}
