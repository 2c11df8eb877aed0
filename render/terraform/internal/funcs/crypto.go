package funcs

import (
	"crypto/md5"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"hash"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func cryptoFunctions() table {
	all := table{
		"rsadecrypt": define(cty.String, rsaDecrypt, cty.String, cty.String),
		"uuidv5":     define(cty.String, uuidV5, cty.String, cty.String),
	}
	for name, digest := range map[string]func([]byte) string{
		"md5":          digester(md5.New, hex.EncodeToString),
		"sha1":         digester(sha1.New, hex.EncodeToString),
		"sha256":       digester(sha256.New, hex.EncodeToString),
		"sha512":       digester(sha512.New, hex.EncodeToString),
		"base64sha256": digester(sha256.New, toBase64),
		"base64sha512": digester(sha512.New, toBase64),
	} {
		all[name] = textual(func(text string) (string, error) { return digest([]byte(text)), nil })
		all["file"+name] = ofFile(digest)
	}
	return all
}

func digester(start func() hash.Hash, encode func([]byte) string) func([]byte) string {
	return func(data []byte) string {
		state := start()
		state.Write(data)
		return encode(state.Sum(nil))
	}
}

func rsaDecrypt(c *value.Context, args []cty.Value) (cty.Value, error) {
	ciphertext, err := fromBase64(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	block, _ := pem.Decode([]byte(args[1].AsString()))
	if block == nil {
		return cty.NilVal, errors.New("the key is not in PEM form")
	}
	if block.Type == "OPENSSH PRIVATE KEY" {
		return unsupported(c,
			"rsadecrypt(): a key in OpenSSH form is not supported; convert it with `ssh-keygen -p -m PEM`")
	}
	const maxKeySize = 16 << 10 // of 16,384 bits, twice over; the time grows with its cube
	if len(block.Bytes) > maxKeySize {
		return unsupported(c, "rsadecrypt(): the key is too long")
	}
	var parsed any
	if block.Type == "RSA PRIVATE KEY" {
		parsed, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	} else {
		parsed, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	}
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return cty.NilVal, errors.New("the key is not an RSA private key in PKCS #1 or PKCS #8 form")
	}
	text, err := key.Decrypt(nil, ciphertext, nil)
	return cty.StringVal(string(text)), err
}

func uuidV5(_ *value.Context, args []cty.Value) (cty.Value, error) {
	namespace := args[0].AsString()
	if digit, named := map[string]string{"dns": "0", "url": "1", "oid": "2", "x500": "4"}[namespace]; named {
		namespace = "6ba7b81" + digit + "-9dad-11d1-80b4-00c04fd430c8"
	}
	digits := strings.Trim(strings.TrimPrefix(strings.ToLower(namespace), "urn:uuid:"), "{}")
	if len(digits) == 36 && digits[8] == '-' && digits[13] == '-' && digits[18] == '-' && digits[23] == '-' {
		digits = strings.ReplaceAll(digits, "-", "")
	}
	space, err := hex.DecodeString(digits)
	if err != nil || len(space) != 16 {
		return cty.NilVal, fmt.Errorf("the namespace %q is neither a UUID nor dns, url, oid or x500", namespace)
	}
	id := sha1.Sum(append(space, args[1].AsString()...))
	id[6] = id[6]&0x0f | 0x50
	id[8] = id[8]&0x3f | 0x80
	return cty.StringVal(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])), nil
}
