package textfile

import (
	"strconv"
	"strings"
	"unicode"
)

// Inert is Printable, and spells out what would move a terminal's cursor, set its colours or reverse the text, as in \x1b.
// Tabs and line ends stay.
func Inert(text string) string {
	text = strings.ReplaceAll(Printable(text), "\r\n", "\n")
	if !strings.ContainsFunc(text, isActive) {
		return text
	}
	var inert strings.Builder
	for _, r := range text {
		if isActive(r) {
			inert.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			inert.WriteRune(r)
		}
	}
	return inert.String()
}

// OneLine is Inert, and spells out line ends too.
func OneLine(text string) string { return strings.ReplaceAll(Inert(text), "\n", `\n`) }

func isActive(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
