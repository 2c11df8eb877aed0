package diff

import (
	"slices"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// commonItems returns the indexes of items that two lists share, rising on both sides. It matches the nth copy of a
// value with the nth, and keeps the longest run that is in order, as patience sorting does, in n log n time.
func commonItems(left, right []*manifest.Node) [][2]int {
	places := map[string][]int{}
	for j, item := range right {
		text := string(manifest.AppendJSON(nil, item))
		places[text] = append(places[text], j)
	}
	type link struct {
		indexes  [2]int
		previous *link
	}
	// ends has, for each length, the run of that length that ends earliest on the right.
	var ends []*link
	for i, item := range left {
		text := string(manifest.AppendJSON(nil, item))
		if len(places[text]) == 0 {
			continue
		}
		next := &link{indexes: [2]int{i, places[text][0]}}
		places[text] = places[text][1:]
		length, _ := slices.BinarySearchFunc(ends, next, func(a, b *link) int { return a.indexes[1] - b.indexes[1] })
		if length > 0 {
			next.previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, nil)
		}
		ends[length] = next
	}
	if len(ends) == 0 {
		return nil
	}
	common := make([][2]int, len(ends))
	for i, last := len(ends)-1, ends[len(ends)-1]; last != nil; i, last = i-1, last.previous {
		common[i] = last.indexes
	}
	return common
}
