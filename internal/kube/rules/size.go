package rules

import (
	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/render"
)

// ApplySize warns of an object that a client-side kubectl apply cannot send, because it adds a copy of the object as
// an annotation.
func ApplySize(object *manifest.Object) render.Diagnostics {
	const newline = 1
	annotations := object.Root.Get("metadata", "annotations")
	own := bytesOf(annotations, true)
	size := own + len(manifest.LastApplied) + jsonSize(object.Root) + newline
	if annotations == nil {
		size += len(`"annotations":{},`)
	}
	if size <= maxAnnotationBytes {
		return nil
	}
	root := rootOf(object, 0)
	warning := root.refuse(tooLargeToApply,
		"is too large for kubectl apply, whose copy of it makes %d bytes of annotations; the limit is %d",
		size, maxAnnotationBytes)
	warning.Severity = render.Warning
	warning.Hint = "use kubectl apply --server-side, or ServerSideApply=true in Argo CD, or split the object"
	return root.found
}

// jsonSize is the length of a value as Go's encoding/json writes it.
func jsonSize(node *manifest.Node) int {
	switch node.Kind {
	case manifest.Null:
		return len("null")
	case manifest.String:
		return quotedSize(node.Text)
	case manifest.Bool, manifest.Number:
		return len(node.Text)
	}
	commas := max(len(node.Items)+len(node.Fields)-1, 0)
	size := len("{}") + commas
	for _, item := range node.Items {
		size += jsonSize(item)
	}
	for _, entry := range node.Fields {
		size += quotedSize(entry.Key) + len(":") + jsonSize(entry.Value)
	}
	return size
}

func quotedSize(text string) int {
	const escape = len(`\u0000`)
	size := len(text) + len(`""`)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t' || r == '\b' || r == '\f':
			size++
		case r < ' ' || r == '<' || r == '>' || r == '&':
			size += escape - 1
		case r == '\u2028' || r == '\u2029':
			size += escape - len("\u2028")
		}
	}
	return size
}
