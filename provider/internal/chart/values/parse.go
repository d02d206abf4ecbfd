package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v2"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

// File is a values file. Name is what errors call it.
type File struct {
	Name string
	Data []byte
	// ByLines reads it as Helm 4 does, which gives the last line an end if it has none.
	ByLines bool
}

var (
	errNotMap = yamltext.Fault("values must be a map of keys to values")
	errBadKey = yamltext.Fault("a key must be a string, a number or a boolean: quote it")

	integer = regexp.MustCompile(`^[-+]?[0-9]+$`)
)

// Parse reads a YAML or JSON values file. Several documents merge in order.
func Parse(file File) (map[string]any, error) {
	parsed, err := parse(file)
	if err != nil {
		return nil, fmt.Errorf("values file %s: %w", file.Name, err)
	}
	return parsed, nil
}

func parse(file File) (map[string]any, error) {
	if len(file.Data) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	text, err := textfile.Decode(file.Data)
	if err != nil {
		return nil, err
	}
	// JSON is not quite YAML: it writes an emoji as two escapes, which the YAML parser refuses.
	if document, ok := decodeJSON(text); ok {
		return Merge(document)
	}
	if file.ByLines {
		text = textfile.Ended(text)
	}
	documents, err := yamltext.Decode(text, decodeYAML)
	if err != nil {
		return nil, err
	}
	return Merge(documents...)
}

func decodeJSON(text []byte) (document map[string]any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if !json.Valid(text) || decoder.Decode(&document) != nil {
		return nil, false
	}
	return tree.Copy(document, resolveNumber).(map[string]any), true
}

func resolveNumber(leaf any) any {
	v, isNumber := leaf.(json.Number)
	if !isNumber {
		return leaf
	}
	if n, err := v.Int64(); err == nil {
		return n
	}
	if n, err := strconv.ParseUint(v.String(), 10, 64); err == nil {
		return n
	}
	if f, err := v.Float64(); err == nil && !integer.MatchString(v.String()) {
		return f
	}
	return v.String()
}

// decodeYAML uses the parser that Helm uses, which follows YAML 1.1: `yes` is true and 0644 is octal.
func decodeYAML(text []byte) ([]map[string]any, error) {
	var documents []map[string]any
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var root node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		document, ok := root.value.(map[string]any)
		if !ok && root.value != nil {
			return nil, errNotMap
		}
		documents = append(documents, document)
	}
}

// node decodes any YAML value. Unlike a plain `any`, it sees how a number was spelled before it is rounded.
type node struct{ value any }

// UnmarshalYAML implements yaml.Unmarshaler.
func (n *node) UnmarshalYAML(decode func(any) error) error {
	var spelling string
	if err := decode(&spelling); !otherKind(err) {
		return errors.Join(err, n.setScalar(spelling, decode))
	}
	var fields map[any]node
	if err := decode(&fields); !otherKind(err) {
		return errors.Join(err, n.setMap(fields))
	}
	var items []node
	err := decode(&items)
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item.value
	}
	n.value = list
	return err
}

// UnmarshalText receives the quoted strings "null" and "~", for which the parser skips UnmarshalYAML.
func (n *node) UnmarshalText(text []byte) error {
	n.value = string(text)
	return nil
}

func otherKind(err error) bool {
	var mismatch *yaml.TypeError
	return errors.As(err, &mismatch)
}

func (n *node) setScalar(spelling string, decode func(any) error) error {
	if err := decode(&n.value); err != nil {
		return err
	}
	switch v := n.value.(type) {
	case string:
		n.value = string([]rune(v)) // !!binary can hold bytes that Helm replaces on their way through JSON
	case float64:
		if !finite(v) {
			return errNotFinite
		}
		if (v >= maxExactInteger || v <= -maxExactInteger) && integer.MatchString(spelling) {
			n.value = spelling
		}
	}
	return nil
}

func (n *node) setMap(fields map[any]node) error {
	named := make(map[string]any, len(fields))
	for key, field := range fields {
		switch k := key.(type) {
		case string, bool, int, int64, uint64:
			named[fmt.Sprint(k)] = field.value
		case float64:
			named[strconv.FormatFloat(k, 'g', -1, 32)] = field.value
		default:
			return errBadKey
		}
	}
	n.value = named
	return nil
}
