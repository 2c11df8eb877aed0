package filters

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"github.com/kubeplain/kubeplain/render"
	"github.com/kubeplain/kubeplain/render/ansible/internal/k8s"
	"github.com/kubeplain/kubeplain/render/ansible/internal/templar"
	"github.com/kubeplain/kubeplain/render/ansible/internal/vault"
	"github.com/kubeplain/kubeplain/render/internal/jinja"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

// ansibleNamespace is the default namespace of to_uuid.
const ansibleNamespace = "361E6D51-FAEC-444A-9079-341386DA8E2E"

func hashFilters() []*builtin {
	return append(jinja.AllOf(render.ShapeText,
		jinja.Define("hash", "hashtype?", "A digest, by default SHA-1.", func(c *call) value {
			return hexDigest(c, py.AsText(c.Or(0, "sha1")))
		}),
		jinja.Define("sha1", "", "The SHA-1 digest.", func(c *call) value { return hexDigest(c, "sha1") }).
			Alias("checksum"),
		jinja.Define("md5", "", "The MD5 digest.", func(c *call) value { return hexDigest(c, "md5") }),
		jinja.Define("to_uuid", "namespace?", "The UUID of version 5 for the name.", toUUID),
		jinja.Define("password_hash", "hashtype?, salt?, salt_size?, rounds?, ident?",
			"A crypt hash. Not known offline without `salt`.", passwordHash),
		jinja.Define("vault", "secret, salt?, vault_id?, wrap_object?", "Encrypted. Not known offline without `salt`.",
			encrypt),
		jinja.Define("unvault", "secret, vault_id?", "Decrypted.", decrypt),
	),
		jinja.Define("kubernetes.core.k8s_config_resource_name", "",
			"The name of a ConfigMap or Secret with the hash of its data.", resourceName).
			Alias("k8s_config_resource_name community.kubernetes.k8s_config_resource_name").Of(render.ShapeMap),
	)
}

func newHash(name string) hash.Hash {
	var keyless hash.Hash // BLAKE2 fails only on a bad key
	switch strings.ReplaceAll(strings.ToLower(name), "-", "_") {
	case "md5":
		return md5.New()
	case "sha1", "sha_1":
		return sha1.New()
	case "sha224", "sha_224":
		return sha256.New224()
	case "sha256", "sha_256":
		return sha256.New()
	case "sha384", "sha_384":
		return sha512.New384()
	case "sha512", "sha_512":
		return sha512.New()
	case "sha512_224":
		return sha512.New512_224()
	case "sha512_256":
		return sha512.New512_256()
	case "sha3_224":
		return sha3.New224()
	case "sha3_256":
		return sha3.New256()
	case "sha3_384":
		return sha3.New384()
	case "sha3_512":
		return sha3.New512()
	case "blake2b":
		keyless, _ = blake2b.New512(nil)
	case "blake2s":
		keyless, _ = blake2s.New256(nil)
	default:
		py.Fail("the hash type %s is not supported", name)
	}
	return keyless
}

func hexDigest(c *call, algorithm string) string {
	text := c.Text(c.Self)
	return hex.EncodeToString(digest(newHash(algorithm), []byte(text)))
}

func digest(h hash.Hash, parts ...[]byte) []byte {
	h.Reset()
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}

func toUUID(c *call) value {
	digits := strings.NewReplacer("urn:", "", "uuid:", "", "-", "", "{", "", "}", "").
		Replace(py.AsText(c.Or(0, ansibleNamespace)))
	namespace, err := hex.DecodeString(digits)
	if err != nil || len(namespace) != 16 {
		py.Fail("the namespace is not a UUID")
	}
	id := digest(sha1.New(), namespace, []byte(c.Text(c.Self)))
	id[6] = id[6]&0x0f | 0x50 // version 5
	id[8] = id[8]&0x3f | 0x80 // the variant of RFC 4122
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

func encrypt(c *call) value {
	if c.Arg(1) == nil {
		return c.Unknowable("vault", "its salt is random")
	}
	c.Budget().ReserveEach(c.Len(c.Self), 5)
	text, err := vault.Encrypt(c.Text(c.Self), py.AsText(c.Arg(0)), c.Text(c.Arg(1)),
		py.AsText(c.Or(2, "filter_default")))
	py.Check(err)
	return text
}

func decrypt(c *call) value {
	if !vault.IsEncrypted(py.AsText(c.Self)) {
		return c.Self
	}
	text, err := vault.Decrypt(py.AsText(c.Self), []string{py.AsText(c.Arg(0))})
	py.Check(err)
	templar.Of(c.State).Engine.Secrets.Add(text)
	return templar.Of(c.State).Protect(text)
}

func resourceName(c *call) value {
	resource := py.AsDict(c.Whole(c.Self))
	name := entry(c, entry(c, resource, "metadata"), "name")
	kind := entry(c, resource, "kind")
	if kind != "Secret" && kind != "ConfigMap" {
		py.Fail("only a ConfigMap or a Secret has such a name")
	}
	return k8s.HashedName(c.Runtime, resource, "name", py.AsText(name))
}
