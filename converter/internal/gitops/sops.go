package gitops

import (
	"strings"

	"github.com/kubeplain/kubeplain/internal/manifest"
	"github.com/kubeplain/kubeplain/internal/rendered"
)

// IsEncrypted reports whether an object comes from a file that SOPS has encrypted.
func IsEncrypted(o *manifest.Object) bool { return o.Root.Get("sops", "mac") != nil }

func isEncryptedValue(node *manifest.Node) bool { return strings.HasPrefix(node.Str(), "ENC[") }

// WithoutCiphertext returns a copy of an encrypted object in which each encrypted value counts as unknown.
func WithoutCiphertext(o *manifest.Object) *manifest.Object {
	o = o.Clone()
	o.Root.Delete("sops")
	o.Root.Walk(func(node *manifest.Node) {
		if isEncryptedValue(node) {
			node.Mark(rendered.Placeholder)
		}
	})
	return o
}

// AssumeValues gives each encrypted value of an object the value that its plain form has there, so that only the rest
// is compared.
func AssumeValues(encrypted, plain *manifest.Object) {
	encrypted.Root.Delete("sops")
	if !encrypted.IsSecret() {
		assume(encrypted.Root, plain.Root)
		return
	}
	// Either side may spell a key under data or under stringData.
	for _, o := range []*manifest.Object{encrypted, plain} {
		keys, _ := secretKeys(o)
		data := manifest.NewMap().At(o.Root.Range())
		for _, key := range keys {
			data.Set(key, manifest.NewString(""))
		}
		o.Root.Delete("stringData")
		o.Root.Set("data", data)
	}
	assume(encrypted.Root, plain.Root)
}

func assume(node, plain *manifest.Node) {
	if plain == nil {
		return
	}
	if isEncryptedValue(node) {
		*node = *plain.Clone()
		return
	}
	for i, item := range node.Items[:min(len(node.Items), len(plain.Items))] {
		assume(item, plain.Items[i])
	}
	for _, field := range node.Fields {
		assume(field.Value, plain.Get(field.Key))
	}
}
