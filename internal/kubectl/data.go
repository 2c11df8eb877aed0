package kubectl

import (
	"encoding/base64"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

const dataFlags = "from-literal from-file from-env-file "

// dataEntry is a key of a ConfigMap or Secret.
type dataEntry struct {
	key   Word
	value Word
	// from are the other words that the value depends on, such as the name of its file.
	from []Word
}

func (c *call) entryNode(entry dataEntry) *manifest.Node {
	return c.node(entry.value, append([]Word{entry.key}, entry.from...)...)
}

func configMap(c *call, root *manifest.Node) {
	root.Set("kind", c.constant("ConfigMap"))
	for _, entry := range c.dataEntries() {
		if utf8.ValidString(entry.value.Text) {
			c.setData(root, "data", entry.key, c.entryNode(entry))
		} else {
			c.setData(root, "binaryData", entry.key, c.encoded(entry))
		}
	}
}

func genericSecret(c *call, root *manifest.Node) {
	c.fillSecret(root, c.value("type"), c.dataEntries())
}

func (c *call) fillSecret(root *manifest.Node, secretType Word, entries []dataEntry) {
	root.Set("kind", c.constant("Secret"))
	if secretType.Text != "" {
		root.Set("type", c.node(secretType))
	}
	for _, entry := range entries {
		c.setData(root, "data", entry.key, c.encoded(entry))
	}
}

// encoded returns a value in base64. One with a placeholder stays readable.
func (c *call) encoded(entry dataEntry) *manifest.Node {
	node := c.entryNode(entry)
	if !node.Marks.Has(rendered.Placeholder) {
		node.Text = base64.StdEncoding.EncodeToString([]byte(node.Text))
	}
	return node
}

func (c *call) setData(root *manifest.Node, field string, key Word, value *manifest.Node) {
	if root.Get(field) == nil {
		root.Set(field, manifest.NewMap().At(c.Step.At))
	}
	data := root.Get(field)
	data.Fields = append(data.Fields, manifest.Field{Key: key.Text, Value: value})
	if key.Marks() != 0 {
		data.Mark(key.Marks())
	}
	value.Mark(data.Marks)
}

func (c *call) dataEntries() []dataEntry {
	if c.has("from-env-file") && (c.has("from-file") || c.has("from-literal")) {
		giveUp("it uses %s in a way that kubectl refuses", c.name())
	}
	var entries []dataEntry
	for _, source := range c.list("from-file") {
		entries = append(entries, c.fileEntries(source)...)
	}
	for _, literal := range c.flags["from-literal"] {
		key, value, isPair := cut(literal, "=")
		if !isPair {
			giveUp("its --from-literal is not KEY=VALUE")
		}
		entries = append(entries, dataEntry{key: key, value: value})
	}
	for _, name := range c.list("from-env-file") {
		entries = append(entries, envEntries(c.dataFile(name))...)
	}
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[entry.key.Text] || validation.IsConfigMapKey(entry.key.Text) != nil {
			giveUp("it gives %s a key twice, or one that is not valid", c.name())
		}
		seen[entry.key.Text] = true
	}
	return entries
}

func (c *call) dataFile(name Word) Word {
	if name.Text == "/dev/stdin" {
		return c.in.take().knownText()
	}
	return c.readFile(name).knownText()
}

// fileEntries reads FILE, KEY=FILE or FOLDER. Of a folder, kubectl takes only the regular files.
func (c *call) fileEntries(source Word) []dataEntry {
	if key, name, hasKey := cut(source, "="); hasKey {
		return []dataEntry{{key: key, value: c.dataFile(name), from: []Word{name}}}
	}
	names, isFolder := c.listFolder(source.Text)
	if !isFolder {
		key := source.Slice(strings.LastIndexByte(source.Text, '/')+1, len(source.Text))
		return []dataEntry{{key: key, value: c.dataFile(source), from: []Word{source}}}
	}
	var entries []dataEntry
	for _, name := range names {
		file := path.Join(source.Text, name)
		if _, isInnerFolder := c.listFolder(file); !isInnerFolder && !c.Files.IsLink(c.resolve(file)) {
			value := c.dataFile(Word{Text: file})
			entries = append(entries, dataEntry{key: Word{Text: name}, value: value, from: []Word{source}})
		}
	}
	return entries
}

// envEntries reads lines of KEY=VALUE. Quotes are part of a value.
func envEntries(file Word) []dataEntry {
	const byteOrderMark = "\uFEFF"
	var entries []dataEntry
	for _, line := range split(file, "\n") {
		text := strings.TrimSuffix(line.Text, "\r")
		content := strings.TrimLeftFunc(strings.TrimPrefix(text, byteOrderMark), unicode.IsSpace)
		if content == "" || content[0] == '#' {
			continue
		}
		key, value, isPair := cut(line.Slice(len(text)-len(content), len(text)), "=")
		if !isPair || !utf8.ValidString(content) {
			giveUp("its --from-env-file has a line that is not KEY=VALUE")
		}
		entries = append(entries, dataEntry{key: key, value: value})
	}
	return entries
}
