package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/kubeplain/kubeplain/internal/budget"
	"github.com/kubeplain/kubeplain/internal/parseerror"
	"github.com/kubeplain/kubeplain/render/terraform/internal/value"
)

func encodingFunctions() table {
	anything := cty.DynamicPseudoType
	return table{
		"base64decode":     textual(base64Decode),
		"base64encode":     textual(func(text string) (string, error) { return toBase64([]byte(text)), nil }),
		"base64gunzip":     define(cty.String, base64Gunzip, cty.String),
		"base64gzip":       define(cty.String, base64Gzip, cty.String),
		"csvdecode":        library(stdlib.CSVDecodeFunc).guarded(guardCSV),
		"jsondecode":       define(anything, jsonDecode, cty.String).copying(),
		"jsonencode":       define(cty.String, jsonEncode, anything).nullable().with(prints).copying(),
		"textdecodebase64": define(cty.String, textDecodeBase64, cty.String, cty.String),
		"textencodebase64": define(cty.String, textEncodeBase64, cty.String, cty.String),
		"urldecode":        textual(url.QueryUnescape),
		"urlencode":        textual(func(text string) (string, error) { return url.QueryEscape(text), nil }),
		"yamldecode":       define(anything, yamlDecode, cty.String).copying(),
		"yamlencode": define(cty.String, yamlEncode, anything).nullable().with(prints).guarded(guardIndented).
			copying(),
	}
}

func toBase64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

func fromBase64(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fmt.Errorf("the text is not base64: %w", err)
	}
	return data, nil
}

func base64Decode(text string) (string, error) {
	data, err := fromBase64(text)
	if err == nil && !utf8.Valid(data) {
		err = errors.New("the decoded bytes are not UTF-8 text")
	}
	return string(data), err
}

func base64Gzip(_ *value.Context, args []cty.Value) (cty.Value, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, args[0].AsString())
	// Terraform flushes before it closes, which adds an empty block to the bytes.
	err = errors.Join(err, writer.Flush(), writer.Close())
	return cty.StringVal(toBase64(packed.Bytes())), err
}

func base64Gunzip(c *value.Context, args []cty.Value) (cty.Value, error) {
	packed, err := fromBase64(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return cty.NilVal, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, c.Budget.Limits().Size+1))
	c.Budget.Reserve(len(data))
	return cty.StringVal(string(data)), err
}

// guardCSV counts the header once for each row, whose keys it gives.
func guardCSV(c *value.Context, args []cty.Value) {
	header, rows, _ := strings.Cut(args[0].AsString(), "\n")
	c.Budget.ReserveEach(strings.Count(rows, "\n"), len(header))
}

// jsonDecode does not use cty's, which reads each level of nesting anew.
func jsonDecode(c *value.Context, args []cty.Value) (cty.Value, error) {
	result, err := c.FromJSON([]byte(args[0].AsString()))
	if parseerror.IsTooDeep(err) {
		c.Budget.Descend(budget.MaxNesting + 1)
	}
	return result, err
}

func jsonEncode(_ *value.Context, args []cty.Value) (cty.Value, error) {
	if args[0].IsNull() {
		return cty.StringVal("null"), nil
	}
	data, err := ctyjson.Marshal(args[0], args[0].Type())
	return cty.StringVal(string(data)), err
}

func yamlDecode(c *value.Context, args []cty.Value) (cty.Value, error) {
	c.GuardYAML(args[0].AsString())
	c.GuardNumerals(args[0].AsString())
	return ctyyaml.Standard.Unmarshal([]byte(args[0].AsString()), cty.DynamicPseudoType)
}

func yamlEncode(_ *value.Context, args []cty.Value) (cty.Value, error) {
	data, err := ctyyaml.Standard.Marshal(args[0])
	return cty.StringVal(string(data)), err
}

func guardIndented(c *value.Context, args []cty.Value) {
	size := c.Measure(args[0])
	c.Budget.Reserve(size.Indented())
}

func characterSet(name string) (encoding.Encoding, error) {
	set, err := ianaindex.IANA.Encoding(name)
	if err != nil || set == nil {
		return nil, fmt.Errorf("%q is not the IANA name of a supported encoding", name)
	}
	return set, nil
}

func textEncodeBase64(_ *value.Context, args []cty.Value) (cty.Value, error) {
	set, err := characterSet(args[1].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	data, err := set.NewEncoder().Bytes([]byte(args[0].AsString()))
	if err != nil {
		return cty.NilVal, fmt.Errorf("the text has a character that %s lacks", args[1].AsString())
	}
	return cty.StringVal(toBase64(data)), nil
}

func textDecodeBase64(_ *value.Context, args []cty.Value) (cty.Value, error) {
	set, setErr := characterSet(args[1].AsString())
	data, dataErr := fromBase64(args[0].AsString())
	if err := errors.Join(setErr, dataErr); err != nil {
		return cty.NilVal, err
	}
	text, err := set.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return cty.NilVal, fmt.Errorf("the bytes are not valid in %s", args[1].AsString())
	}
	return cty.StringVal(string(text)), nil
}
