// Package vault reads and writes the format of ansible-vault: AES-256 in counter mode, with an HMAC.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	header     = "$ANSIBLE_VAULT;"
	iterations = 10_000
	lineLength = 80
)

// The errors of [Decrypt].
var (
	errDamaged  = errors.New("the vault data is damaged")
	ErrPassword = errors.New("no password that was given opens the vault data")
)

// IsEncrypted reports whether the text is vault data.
func IsEncrypted(text string) bool { return strings.HasPrefix(text, header) }

// Decrypt opens vault data with the first password that fits.
func Decrypt(text string, passwords []string) (string, error) {
	first, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
	decoded, err := hex.DecodeString(strings.Join(strings.Fields(body), ""))
	fields := strings.Fields(string(decoded))
	if err != nil || !IsEncrypted(first) || !strings.Contains(first, ";AES256") || len(fields) != 3 {
		return "", errDamaged
	}
	var parts [3][]byte // the salt, the signature and the data
	for i, field := range fields {
		parts[i], err = hex.DecodeString(field)
		if err != nil {
			return "", errDamaged
		}
	}
	for _, password := range passwords {
		stream, sign, err := derive(password, parts[0])
		if err != nil {
			return "", err
		}
		if data := parts[2]; hmac.Equal(sign(data), parts[1]) {
			stream.XORKeyStream(data, data)
			if padding := int(data[len(data)-1]); padding <= len(data) {
				return string(data[:len(data)-padding]), nil
			}
			return "", errDamaged
		}
	}
	return "", ErrPassword
}

// Encrypt returns the vault data of a text. The label may be empty.
func Encrypt(text, password, salt, label string) (string, error) {
	stream, sign, err := derive(password, []byte(salt))
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := append([]byte(text), slices.Repeat([]byte{byte(padding)}, padding)...)
	stream.XORKeyStream(data, data)
	out := []byte(header + "1.1;AES256\n")
	if label != "" && label != "default" {
		out = []byte(header + "1.2;AES256;" + label + "\n")
	}
	for line := range slices.Chunk(hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(data), data)),
		lineLength) {
		out = append(append(out, line...), '\n')
	}
	return string(out), nil
}

func derive(password string, salt []byte) (stream cipher.Stream, sign func([]byte) []byte, err error) {
	keys, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*sha256.Size+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:sha256.Size])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, keys[2*sha256.Size:]), func(data []byte) []byte {
		mac := hmac.New(sha256.New, keys[sha256.Size:2*sha256.Size])
		mac.Write(data)
		return mac.Sum(nil)
	}, nil
}
