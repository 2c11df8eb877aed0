package filters

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is built on it, and package bcrypt takes no salt

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/wordlist"
	"github.com/kubeplain/kubeplain/render/internal/jinja/py"
)

const (
	cryptDigits = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// plainRounds is the number of rounds that a SHA hash does not spell out.
	plainRounds = 5000
	maxPassword = 4096
)

func passwordHash(c *call) value {
	if !c.Flag(1) {
		return c.Unknowable("password_hash", "its salt is random")
	}
	password := []byte(py.AsText(c.Self))
	salt := c.Text(c.Arg(1))
	if strings.Trim(salt, cryptDigits) != "" || len(password) > maxPassword {
		py.Fail("a salt has only letters, digits, . and /, and a password at most %d bytes", maxPassword)
	} else if bytes.Contains(password, []byte{0}) {
		py.Fail("a password cannot have a null character")
	}
	rounds := func(otherwise int) int {
		if c.Flag(3) {
			return py.ToInt(c.Arg(3))
		}
		return otherwise
	}
	kind := py.AsText(c.Or(0, "sha512"))
	switch kind {
	case "md5", "md5_crypt":
		if c.Flag(3) {
			py.Fail("md5 takes no rounds")
		}
		return md5Crypt(c, password, fitSalt(salt, 8))
	case "sha256", "sha256_crypt":
		return shaCrypt(c, "5", newHash("sha256"), password, fitSalt(salt, 16), rounds(535_000))
	case "sha512", "sha512_crypt":
		return shaCrypt(c, "6", newHash("sha512"), password, fitSalt(salt, 16), rounds(656_000))
	case "blowfish", "bcrypt":
		return bcrypt(c, password, salt, rounds(12))
	default:
		py.Fail("the hash type %s is not supported", kind)
		return nil
	}
}

func fitSalt(salt string, most int) []byte {
	if len(salt) > most {
		py.Fail("the salt has more than %d characters", most)
	}
	return []byte(salt)
}

// cycled repeats the bytes up to a length.
func cycled(data []byte, length int) []byte { return bytes.Repeat(data, length/len(data)+1)[:length] }

// stretch is the loop that the MD5 and SHA schemes share.
func stretch(b *budget.Budget, h hash.Hash, sum, password, salt []byte, rounds int) []byte {
	for i := range rounds {
		b.Step()
		first := sum
		last := password
		if i%2 == 1 {
			first = password
			last = sum
		}
		h.Reset()
		h.Write(first)
		if i%3 != 0 {
			h.Write(salt)
		}
		if i%7 != 0 {
			h.Write(password)
		}
		h.Write(last)
		sum = h.Sum(sum[:0])
	}
	return sum
}

// lengthBits yields one part for each bit of a length, the lowest first.
func lengthBits(length int, set, unset []byte) (parts []byte) {
	for ; length > 0; length >>= 1 {
		if length&1 == 1 {
			parts = append(parts, set...)
		} else {
			parts = append(parts, unset...)
		}
	}
	return parts
}

// cryptText encodes the bytes of each group, the last first, with the lowest six bits first.
func cryptText(sum []byte, groups [][]int) (text []byte) {
	for _, group := range groups {
		bits := 0
		for _, i := range group {
			bits = bits<<8 | int(sum[i])
		}
		for range len(group) + 1 {
			text = append(text, cryptDigits[bits&63])
			bits >>= 6
		}
	}
	return text
}

func md5Crypt(c *call, password, salt []byte) string {
	h := newHash("md5")
	other := cycled(digest(h, password, salt, password), len(password))
	sum := digest(h, password, []byte("$1$"), salt, other,
		lengthBits(len(password), []byte{0}, password[:min(1, len(password))]))
	groups := [][]int{{0, 6, 12}, {1, 7, 13}, {2, 8, 14}, {3, 9, 15}, {4, 10, 5}, {11}}
	return fmt.Sprintf("$1$%s$%s", salt, cryptText(stretch(c.Budget(), h, sum, password, salt, 1000), groups))
}

func shaCrypt(c *call, id string, h hash.Hash, password, salt []byte, rounds int) string {
	if rounds < 1000 || rounds > 999_999_999 {
		py.Fail("the rounds must be from 1000 to 999999999")
	}
	other := digest(h, password, salt, password)
	sum := digest(h, password, salt, cycled(other, len(password)), lengthBits(len(password), other, password))
	key := cycled(digest(h, bytes.Repeat(password, len(password))), len(password))
	sum = stretch(c.Budget(), h, sum, key, cycled(digest(h, bytes.Repeat(salt, 16+int(sum[0]))), len(salt)), rounds)
	third := 21
	turn := 1
	rest := []int{63}
	if id == "5" {
		third = 10
		turn = 2
		rest = []int{31, 30}
	}
	var groups [][]int
	for i := range third {
		at := func(k int) int { return i + third*((i*turn+k)%3) }
		groups = append(groups, []int{at(0), at(1), at(2)})
	}
	if rounds != plainRounds {
		id += fmt.Sprint("$rounds=", rounds)
	}
	return fmt.Sprintf("$%s$%s$%s", id, salt, cryptText(sum, append(groups, rest)))
}

func bcrypt(c *call, password []byte, salt string, cost int) string {
	encoding := base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").
		WithPadding(base64.NoPadding)
	raw, err := encoding.DecodeString(salt)
	if err != nil || len(raw) != 16 || cost < 4 || cost > 31 {
		py.Fail("bcrypt needs a salt of 22 characters, and from 4 to 31 rounds")
	}
	ident := "2b"
	if c.Flag(4) {
		ident = strings.Trim(py.AsText(c.Arg(4)), "$")
	}
	if !wordlist.Has("2 2a 2b 2y", ident) {
		py.Fail("the ident of bcrypt must be 2, 2a, 2b or 2y")
	} else if ident != "2" || len(password) == 0 { // the first version leaves out the final null
		password = append(password, 0)
	}
	key := password[:min(len(password), 72)]
	cipher, err := blowfish.NewSaltedCipher(key, raw)
	py.Check(err)
	for range 1 << cost {
		c.Budget().Step()
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(raw, cipher)
	}
	sum := []byte("OrpheanBeholderScryDoubt")
	for i := range 64 * 3 {
		block := sum[i%3*blowfish.BlockSize:]
		cipher.Encrypt(block, block)
	}
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, encoding.EncodeToString(raw), encoding.EncodeToString(sum[:23]))
}
