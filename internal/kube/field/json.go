package field

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
)

// FromJSON reads the JSON of an annotation or of a table. It returns nil for text that is not JSON.
func FromJSON(text string) *manifest.Node {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return toNode(value)
}

func toNode(value any) *manifest.Node {
	switch value := value.(type) {
	case string:
		return manifest.NewString(value)
	case bool:
		return manifest.NewBool(value)
	case json.Number:
		return &manifest.Node{Kind: manifest.Number, Text: value.String()}
	case []any:
		list := manifest.NewList()
		for _, item := range value {
			list.Items = append(list.Items, toNode(item))
		}
		return list
	case map[string]any:
		node := manifest.NewMap()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Fields = append(node.Fields, manifest.Field{Key: key, Value: toNode(value[key])})
		}
		return node
	}
	return &manifest.Node{Kind: manifest.Null}
}
