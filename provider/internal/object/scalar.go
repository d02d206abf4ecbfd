package object

import (
	"slices"
	"strings"
)

// The forms of YAML's keys and scalars that an outline reads itself. Each of them is sure to be a text.

// cutKey splits a line at the colon after a key that is one word. rest leaves out a comment that is all of it.
func cutKey(text string) (key, rest string, ok bool) {
	// The parser looks only so far for a colon.
	const longest = 512
	end := 0
	for end < len(text) && (isLetter(text[end]) || text[end] >= '-' && text[end] <= '9' || text[end] == '_') {
		end++
	}
	key, rest = text[:end], text[end:]
	if end > longest || rest != ":" && !strings.HasPrefix(rest, ": ") || !staysText(key) {
		return "", "", false
	}
	if rest = strings.TrimLeft(rest[1:], " "); strings.HasPrefix(rest, "#") {
		rest = ""
	}
	return key, rest, true
}

// mayStartKey rules out a line that starts with one of YAML's marks, after which an entry may end elsewhere than it seems to.
func mayStartKey(text string) bool {
	return isLetter(text[0]) || strings.IndexByte(`0123456789"'$_/`, text[0]) >= 0 || text[0] == '.' && !strings.HasPrefix(text, "...")
}

func isLetter(b byte) bool { return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' }

var keywords = []string{"y", "n", "on", "no", "yes", "off", "true", "null", "false"}

// staysText reports an unquoted scalar that can be no number, time, boolean or null.
func staysText(plain string) bool {
	return plain != "" && isLetter(plain[0]) && (len(plain) > len("false") || !slices.Contains(keywords, strings.ToLower(plain)))
}

// simpleText reads a value from the rest of its entry's first line, and from the lines after that.
func simpleText(rest string, indent int, more []line) (string, bool) {
	if rest = strings.TrimRight(rest, " "); rest == "|" || rest == "|-" {
		return literalText(more, indent, rest == "|")
	}
	for len(more) > 0 && more[len(more)-1].isIdle() {
		more = more[:len(more)-1]
	}
	if len(rest) >= 2 && (rest[0] == '"' || rest[0] == '\'') {
		inner := rest[1 : len(rest)-1]
		return inner, len(more) == 0 && rest[len(rest)-1] == rest[0] && !strings.Contains(inner, rest[:1]) && !strings.Contains(inner, `\`)
	}
	if len(more) > 0 {
		parts := append(make([]string, 0, len(more)+1), rest)
		for _, l := range more {
			if l.isIdle() {
				return "", false
			}
			parts = append(parts, strings.TrimRight(l.text, " "))
		}
		rest = strings.Join(parts, " ")
	}
	isWhole := !strings.Contains(rest, ": ") && !strings.HasSuffix(rest, ":") && !strings.Contains(rest, " #") && !strings.Contains(rest, "\t")
	return rest, isWhole && staysText(rest)
}

// literalText reads the lines of a block scalar that keeps its line breaks.
func literalText(lines []line, outer int, finalBreak bool) (string, bool) {
	if len(lines) == 0 || lines[0].text == "" || lines[0].text[0] == '\t' || lines[0].indent <= outer {
		return "", false
	}
	var text strings.Builder
	indent, breaks := lines[0].indent, 0
	for i, l := range lines {
		if l.text == "" && l.indent <= indent {
			breaks++
			continue
		}
		if l.indent < indent {
			if slices.ContainsFunc(lines[i:], func(l line) bool { return !l.isIdle() }) {
				return "", false
			}
			break
		}
		text.WriteString(strings.Repeat("\n", breaks))
		text.WriteString(strings.Repeat(" ", l.indent-indent))
		text.WriteString(l.text)
		breaks = 1
	}
	if finalBreak {
		text.WriteByte('\n')
	}
	return text.String(), true
}
