package object

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// JSONPath is an expression as kubectl takes it. The braces and the first dot are optional.
type JSONPath string

var quotedKey = regexp.MustCompile(`\[(?:'[^']*'|"[^"]*")\]`)

func (p JSONPath) parse() (*jsonpath.JSONPath, error) {
	// kubectl's parser takes each dot in ['tls.crt'] for a step, and so finds nothing.
	expression := quotedKey.ReplaceAllStringFunc(string(p), func(quoted string) string {
		return "." + strings.ReplaceAll(strings.ReplaceAll(quoted[2:len(quoted)-2], `\.`, "."), ".", `\.`)
	})
	if !strings.HasPrefix(expression, "{") {
		expression = "{." + strings.TrimPrefix(strings.TrimPrefix(expression, "$"), ".") + "}"
	}
	path := jsonpath.New("jsonPath").AllowMissingKeys(true)
	return path, path.Parse(expression)
}

// Validate reports an expression that can't be parsed.
func (p JSONPath) Validate() error {
	_, err := p.parse()
	return err
}

// In returns what kubectl would print, which is JSON for a map or a list. It is empty for what is absent or null.
func (p JSONPath) In(content map[string]any) string {
	path, err := p.parse()
	if err != nil {
		return ""
	}
	results, err := path.FindResults(content)
	if err != nil {
		return ""
	}
	var text bytes.Buffer
	for _, found := range results {
		found = slices.DeleteFunc(found, func(v reflect.Value) bool { return !v.IsValid() || v.Interface() == nil })
		if path.PrintResults(&text, found) != nil {
			return ""
		}
	}
	return text.String()
}
