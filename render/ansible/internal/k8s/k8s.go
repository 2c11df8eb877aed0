// Package k8s has what the modules, lookups and filters of kubernetes.core share: how they name objects.
package k8s

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// Identity has the options that name objects.
type Identity struct {
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
}

// Query is what the k8s lookup asks for.
type Query struct {
	Identity
	// Cluster is empty for the default one.
	Cluster string
	Labels  []string
	Fields  []string
}

// HashedName returns the name, which is under the key name or generateName, with the hash of the object's data.
// It can unwind.
func HashedName(r *py.Runtime, object py.Value, key, name string) string {
	compact := py.JSONOptions{SortKeys: true, Separators: py.NewTuple(",", ":")}
	entry := func(key string, v py.Value) string {
		return `"` + key + `":` + r.JSON(cmp.Or[py.Value](v, ""), compact)
	}
	kind := py.Field(object, "kind")
	entries := []string{entry("data", py.Field(object, "data")), entry("kind", kind), entry(key, name)}
	if kind == "Secret" {
		entries = append(entries, entry("type", py.Field(object, "type")))
	}
	sum := sha256.Sum256([]byte("{" + strings.Join(entries, ",") + "}"))
	noWords := strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t")
	return name + "-" + noWords.Replace(hex.EncodeToString(sum[:5]))
}
