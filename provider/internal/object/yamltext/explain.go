// Package yamltext guards the parsing of YAML: it bounds what aliases expand to, and words faults without quoting the text.
package yamltext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
)

// Fault is a fault in a text, in words that quote nothing of it.
type Fault string

func (f Fault) Error() string { return string(f) }

var (
	// Syntax errors are fixed phrases, so they are safe to show.
	syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?((?:did not find|could not find|found|mapping|block sequence|control characters|exceeded max depth) .*)`)
	// The parser counts lines from zero for these, and from one for the rest.
	countedFromZero = regexp.MustCompile(`^(did not find expected (key|node content|'-' indicator|',' or|<)|found undefined tag handle)`)

	indentedWithTab = regexp.MustCompile(`(?m)^ *\t`)
	slashComment    = regexp.MustCompile(`(?m)^\s*//`)
)

// Decode gives a text to a decoder if its aliases are within the limit, and explains the decoder's error.
func Decode[T any](text []byte, decode func([]byte) (T, error)) (T, error) {
	var none T
	if err := new(Budget).Spend(string(text)); err != nil {
		return none, err
	}
	decoded, err := decode(text)
	if err != nil {
		return none, explain(text, err, decode)
	}
	return decoded, nil
}

// Check returns the first fault in a text, if it has one.
func Check(text []byte) error {
	_, err := Decode(text, func(text []byte) (any, error) {
		for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
			if err := decoder.Decode(new(any)); errors.Is(err, io.EOF) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
		}
	})
	return err
}

// explain restates the error that parse gave for a text, with its line. The parser's own messages may quote a password,
// and often have no line.
func explain[T any](text []byte, err error, parse func([]byte) (T, error)) error {
	ends := []int{0} // ends[n] is where line n ends
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	cause, line := describe(err)
	if line == 0 {
		// The fault is on the first line that the text can stop at and still fail in this way.
		line = sort.Search(len(ends), func(i int) bool {
			_, partial := parse(text[:ends[i]])
			return partial != nil && partial.Error() == err.Error()
		})
	}
	line = max(1, min(line, len(ends)-1))
	return fmt.Errorf("line %d: %s%s", line, cause, hint(text, ends, line))
}

// hint names the usual slips that the parser's message doesn't. The parser may notice one a line late.
func hint(text []byte, ends []int, line int) string {
	near := text[ends[max(line-2, 0)]:ends[line]]
	switch {
	case indentedWithTab.Match(near):
		return " (indent with spaces, not tabs)"
	case bytes.Contains(near, []byte(":\u00A0")):
		return " (a colon is followed by a no-break space)"
	case bytes.HasPrefix(text[ends[line-1]:], []byte("```")):
		return " (remove the Markdown fence)"
	case slashComment.Match(near):
		return " (comments start with #, not //)"
	}
	return ""
}

// describe returns a line of 0 when the error has none.
func describe(err error) (cause string, line int) {
	message := err.Error()
	if match := syntaxError.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		if line > 0 && countedFromZero.MatchString(match[2]) {
			line++
		}
		return "invalid YAML: " + match[2], line
	}
	if own, ok := errors.AsType[Fault](err); ok {
		return own.Error(), 0
	}
	for _, known := range [][2]string{
		{"unknown anchor", "an alias names no anchor: quote a value that starts with *"},
		{"anchor", "an anchor contains itself"},
		{"document contains excessive aliasing", "aliases expand to too many values"},
		{"invalid map key", "a map or list is used as a key: quote a value that starts with {{"},
		{"map merge", "<< needs a map or a list of maps"},
		{"cannot decode", "a value does not fit its !! tag"},
		{"!!binary", "a !!binary value is not base64"},
	} {
		if strings.HasPrefix(message, "yaml: "+known[0]) {
			return known[1], 0
		}
	}
	return "invalid YAML", 0
}
