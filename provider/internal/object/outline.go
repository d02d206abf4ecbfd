package object

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A chart's CRDs are megabytes of YAML in the few forms that generators write, on which the parser spends up to a fifth of a preview.
// An outline reads those forms by their indentation. It hands any other entry to the parser, and gives up on a document
// that it can't cut into entries or that has a fault, so the parser alone decides what is valid.
type outline struct {
	lines []line
	// at is the next line to read.
	at int
	// known holds the texts so far, so that repeats share memory.
	known map[string]any
	// parsed holds the scalar entries that were handed over, by their text.
	parsed  map[string]entry
	scratch []byte
}

type line struct {
	indent int
	text   string
}

func (l line) isIdle() bool { return l.text == "" || l.text[0] == '#' }

func (l line) isItem() bool { return l.text == "-" || strings.HasPrefix(l.text, "- ") }

// readOutline returns what parseYAML would make of a text with a newline added, unless ok is false.
func readOutline(text string) (content map[string]any, ok bool) {
	count := strings.Count(text, "\n") + 1
	// A list of very many short lines would take many times the room of the text.
	if count > 1000+len(text)/8 {
		return nil, false
	}
	o := &outline{lines: make([]line, 0, count), known: map[string]any{}, parsed: map[string]entry{}}
	for whole := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(whole, " ")
		if !hasOrdinaryCharacters(rest) {
			return nil, false
		}
		o.lines = append(o.lines, line{len(whole) - len(rest), rest})
	}
	if !o.next() || !o.startsMap() {
		return nil, false
	}
	content, ok = o.readMap()
	return content, ok && !o.next()
}

// hasOrdinaryCharacters leaves to the parser what it refuses, skips, or takes for a line break.
func hasOrdinaryCharacters(text string) bool {
	for _, r := range text {
		if r >= ' ' && r <= '~' || r == '\t' {
			continue
		}
		if r < 0xA0 || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r >= utf8.RuneError && r <= 0xFFFF {
			return false
		}
	}
	return true
}

// next skips blank lines and comments, and reports whether a line is left.
func (o *outline) next() bool {
	for o.at < len(o.lines) && o.lines[o.at].isIdle() {
		o.at++
	}
	return o.at < len(o.lines)
}

func (o *outline) startsMap() bool {
	_, _, ok := cutKey(o.lines[o.at].text)
	return ok
}

func (o *outline) readMap() (map[string]any, bool) {
	fields, indent := map[string]any{}, o.lines[o.at].indent
	for o.next() && o.lines[o.at].indent >= indent {
		if o.lines[o.at].indent > indent {
			return nil, false
		}
		count := len(fields)
		// With a repeated key, the count stays.
		if !o.readField(fields) || len(fields) != count+1 {
			return nil, false
		}
	}
	return fields, true
}

func (o *outline) readField(into map[string]any) (ok bool) {
	start, first := o.at, o.lines[o.at]
	key, rest, isPlain := cutKey(first.text)
	switch {
	case !isPlain && !mayStartKey(first.text):
		return false
	case !isPlain:
	case rest != "":
		if value, isSimple := o.readScalar(rest); isSimple {
			into[o.share(key).(string)] = value
			return true
		}
	default:
		key = o.share(key).(string)
		o.at++
		switch {
		case o.next() && o.lines[o.at].isItem() && o.lines[o.at].indent >= first.indent:
			into[key], ok = o.readList()
			return ok
		case o.at == len(o.lines) || o.lines[o.at].indent <= first.indent:
			into[key] = nil
			return true
		case o.startsMap():
			into[key], ok = o.readMap()
			return ok
		}
	}
	o.at = start
	field, ok := o.handOver(true)
	into[field.key] = field.value
	return ok
}

func (o *outline) readList() (items []any, ok bool) {
	indent := o.lines[o.at].indent
	for o.next() && o.lines[o.at].indent == indent && o.lines[o.at].isItem() {
		item, ok := o.readItem()
		if !ok {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

func (o *outline) readItem() (any, bool) {
	first := o.lines[o.at]
	rest := strings.TrimLeft(first.text[1:], " ")
	if _, _, isKey := cutKey(rest); isKey {
		o.lines[o.at] = line{first.indent + len(first.text) - len(rest), rest}
		return o.readMap()
	}
	if value, isSimple := o.readScalar(rest); isSimple {
		return value, true
	}
	item, ok := o.handOver(false)
	return item.value, ok
}

// end returns where the entry at the current line ends. A field's items may have its own indentation.
func (o *outline) end(isField bool) int {
	end, indent := o.at+1, o.lines[o.at].indent
	for ; end < len(o.lines); end++ {
		if l := o.lines[end]; !l.isIdle() && (l.indent < indent || l.indent == indent && (!isField || !l.isItem())) {
			break
		}
	}
	return end
}

// anchor matches at least wherever one is.
var anchor = regexp.MustCompile(`&[\w-]`)

// entry is a field, or an item without a key.
type entry struct {
	key   string
	value any
}

// handOver has the parser read the entry at the current line, as a document of its own.
func (o *outline) handOver(isField bool) (entry, bool) {
	text := o.scratch[:0]
	for indent, end := o.lines[o.at].indent, o.end(isField); o.at < end; o.at++ {
		text = append(text, strings.Repeat(" ", max(o.lines[o.at].indent-indent, 0))...)
		text = append(append(text, o.lines[o.at].text...), '\n')
	}
	o.scratch = text
	if known, ok := o.parsed[string(text)]; ok {
		return known, true
	}
	e, ok := parseEntry(text)
	switch e.value.(type) {
	case string, bool, int64, float64:
		o.parsed[string(text)] = e
	}
	return e, ok
}

func parseEntry(text []byte) (entry, bool) {
	// The parser limits how far aliases may multiply a document, by the whole of it.
	if bytes.Contains(text, []byte("*")) && anchor.Match(text) {
		return entry{}, false
	}
	var entries []entry
	switch parsed := parseYAML(text).(type) {
	case map[string]any:
		for key, value := range parsed {
			entries = append(entries, entry{key, value})
		}
	case []any:
		for _, item := range parsed {
			entries = append(entries, entry{value: item})
		}
	}
	if len(entries) != 1 {
		return entry{}, false
	}
	return entries[0], true
}

// readScalar reads the value that starts in the rest of the current line, if it is of a simple form.
func (o *outline) readScalar(rest string) (value any, ok bool) {
	end := o.end(false)
	text, ok := simpleText(rest, o.lines[o.at].indent, o.lines[o.at+1:end])
	if !ok {
		return nil, false
	}
	o.at = end
	return o.share(text), true
}

// share returns a text that doesn't hold on to its document.
func (o *outline) share(text string) any {
	value, ok := o.known[text]
	if !ok {
		value = strings.Clone(text)
		o.known[text] = value
	}
	return value
}
