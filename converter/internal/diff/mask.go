package diff

import (
	"strconv"
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/secret"
)

// These follow the mask of a value that differs, as in kubectl diff.
const before, after = " (before)", " (after)"

// masker hides secret values in the trees of one difference.
type masker struct {
	known *secret.Set
	// hidden has the nodes that are masked whole.
	hidden map[*manifest.Node]bool
}

// mask hides the values of Secrets, and known secrets wherever they stand. What differed still differs afterwards.
func (m *masker) mask(difference *Object) {
	for _, side := range difference.sides() {
		m.findSecrets(side.Value)
	}
	copies := map[*manifest.Node]*manifest.Node{}
	for i := range difference.Changes {
		change := &difference.Changes[i]
		left, right := m.masked(change.Left.Value, nil), m.masked(change.Right.Value, nil)
		if left.Equal(right) {
			mark(left, before)
			mark(right, after)
		}
		copies[change.Left.Value], copies[change.Right.Value] = left, right
		change.Path, change.Left.Value, change.Right.Value = m.maskPath(change.Path), left, right
	}
	for _, side := range difference.sides() {
		side.Value = m.masked(side.Value, copies)
	}
	if difference.Left.Value.Equal(difference.Right.Value) { // a secret was the key of an entry or item
		for _, change := range difference.Changes {
			mark(change.Left.Value, before)
			mark(change.Right.Value, after)
		}
	}
	difference.Namespace, difference.Name = m.known.Mask(difference.Namespace), m.known.Mask(difference.Name)
}

// findSecrets notes the values of every Secret in a tree, also of one that another object wraps. All but a Secret's
// harmless fields count, so that a misspelt stringData is hidden too.
func (m *masker) findSecrets(node *manifest.Node) {
	isSecret := node.Get("kind").Str() == "Secret" && node.Get("apiVersion").Str() == "v1"
	for _, item := range node.Elements() {
		m.findSecrets(item)
	}
	for _, entry := range node.Entries() {
		switch entry.Key {
		case "apiVersion", "kind", "type", "immutable", "name", "namespace":
		case "metadata":
			if isSecret {
				m.hideCopies(entry.Value.Get("annotations"))
			}
		default:
			if isSecret {
				m.hide(entry.Value)
				continue
			}
		}
		m.findSecrets(entry.Value)
	}
	if strings.Contains(node.Str(), `"kind":"Secret"`) && strings.Contains(node.Text, `ata":{"`) {
		m.hide(node) // a Secret as JSON, with data or stringData
	}
}

// hideCopies hides the annotations in which a deployment tool keeps an earlier state of the Secret.
func (m *masker) hideCopies(annotations *manifest.Node) {
	for _, annotation := range annotations.Entries() {
		if strings.Contains(annotation.Key, "applied") || strings.HasSuffix(annotation.Key, "/original") {
			m.hide(annotation.Value)
		}
	}
}

func (m *masker) hide(node *manifest.Node) {
	for _, item := range node.Items {
		m.hide(item)
	}
	for _, entry := range node.Fields {
		m.hide(entry.Value)
	}
	if node.Kind != manifest.Null && node.Kind < manifest.List {
		if m.hidden == nil {
			m.hidden = map[*manifest.Node]bool{}
		}
		m.hidden[node] = true
	}
}

// maskPath masks the keys in a path, which may be quoted.
func (m *masker) maskPath(path string) string {
	var out strings.Builder
	for path != "" {
		end := strings.IndexByte(path+`"`, '"')
		out.WriteString(m.known.Mask(path[:end]))
		quoted, _ := strconv.QuotedPrefix(path[end:]) // paths are spelled with strconv.Quote
		if text, err := strconv.Unquote(quoted); err == nil {
			out.WriteString(strconv.Quote(m.known.Mask(text)))
		}
		path = path[end+len(quoted):]
	}
	return out.String()
}

// masked returns a masked copy of a tree, in which some nodes are replaced by their ready copies.
func (m *masker) masked(node *manifest.Node, ready map[*manifest.Node]*manifest.Node) *manifest.Node {
	if node == nil || ready[node] != nil {
		return ready[node]
	}
	masked := (&manifest.Node{Kind: node.Kind, Text: secret.Masked}).From(node)
	if !m.hidden[node] {
		masked.Text = m.known.Mask(node.Text)
	}
	if masked.Text != node.Text {
		masked.Kind = manifest.String
	}
	for _, item := range node.Items {
		masked.Items = append(masked.Items, m.masked(item, ready))
	}
	for _, entry := range node.Fields {
		masked.Fields = append(masked.Fields, manifest.Field{Key: m.known.Mask(entry.Key), Value: m.masked(entry.Value, ready)})
	}
	return masked
}

// mark tells the masks in a value from those on the other side.
func mark(node *manifest.Node, side string) {
	if node == nil {
		return
	}
	node.Text = strings.ReplaceAll(node.Text, secret.Masked, secret.Masked+side)
	for _, item := range node.Items {
		mark(item, side)
	}
	for _, entry := range node.Fields {
		mark(entry.Value, side)
	}
}
