package py

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// codec returns an encoding by its Python name, and the last character that it can hold.
func codec(name string) (encoding.Encoding, rune) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8":
		return encoding.Nop, utf8.MaxRune
	case "ascii", "usascii":
		return encoding.Nop, utf8.RuneSelf - 1
	case "latin1", "iso88591":
		return charmap.ISO8859_1, 0xff
	case "cp1252", "windows1252":
		return charmap.Windows1252, utf8.MaxRune
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), utf8.MaxRune
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), utf8.MaxRune
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), utf8.MaxRune
	}
	Fail("the encoding %s is not supported", name)
	return nil, 0
}

// Encode is Python's str.encode.
func (r *Runtime) Encode(text, name, onError string) Bytes {
	r.budget.Reserve(2 * len(text))
	target, last := codec(name)
	if last < utf8.MaxRune {
		text = strings.Map(func(c rune) rune {
			switch {
			case c <= last:
				return c
			case onError == "replace":
				return '?'
			case onError != "ignore":
				Fail("the text has a character that %s cannot hold", name)
			}
			return -1
		}, text)
	}
	data, err := target.NewEncoder().String(text)
	Check(err)
	return Bytes(data)
}

// Decode is Python's bytes.decode. Bytes that are not UTF-8 stay as they are, like Ansible's surrogate escapes.
func (r *Runtime) Decode(data Bytes, name string) string {
	source, _ := codec(name)
	text, err := source.NewDecoder().String(string(data))
	Check(err)
	return text
}

// undecodable deals with the bytes that are not UTF-8, or not ASCII if that is the last character.
func undecodable(data Bytes, last rune, onError string) Bytes {
	valid := strings.ToValidUTF8(string(data), "")
	if last < utf8.MaxRune {
		valid = strings.Join(strings.FieldsFunc(valid, func(c rune) bool { return c > last }), "")
	}
	switch {
	case onError == "surrogateescape":
		return data
	case len(valid) < len(data) && onError != "ignore":
		Fail("the bytes cannot be decoded, and of the ways to deal with that only ignore is supported")
	}
	return Bytes(valid)
}

func addBytesMethods(table methodTable) {
	add := methodAdder[Bytes](table)
	add("decode", "encoding?, errors?", func(r *Runtime, data Bytes, a *Args) Value {
		name := AsText(a.Or(0, "utf-8"))
		if source, last := codec(name); source == encoding.Nop {
			data = undecodable(data, last, AsText(a.Or(1, "strict")))
		}
		return r.Decode(data, name)
	})
	add("hex", "", func(r *Runtime, data Bytes, _ *Args) Value {
		r.budget.Reserve(2 * len(data))
		return hex.EncodeToString([]byte(data))
	})
}
