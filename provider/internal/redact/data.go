package redact

import (
	"regexp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	// Longer data is a whole file, such as a Helm record, that no template copies into a field.
	longestCopy = 16 << 10
	// A run of fewer letters than this is as likely a word of a message as a password.
	longestWord = 12
)

// data is what Secret objects hold. Much of it is ordinary, such as a user name that also names an object.
type data struct {
	forms        forms
	texts, names corpus
}

// corpus is a set of texts that can be searched as one.
type corpus struct {
	has    map[string]bool
	joined strings.Builder
}

func (c *corpus) add(text string) (isNew bool) {
	if c.has[text] {
		return false
	}
	if c.has == nil {
		c.has = map[string]bool{}
	}
	c.has[text] = true
	c.joined.WriteString(text + "\x00")
	return true
}

func (c *corpus) contains(part string) bool { return strings.Contains(c.joined.String(), part) }

// AddObject registers an object's names, and its data if it is a Secret.
func (s *Set) AddObject(u *unstructured.Unstructured) {
	s.AddNames(u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName())
	s.AddData(object.SecretData(u)...)
}

// AddData registers the values of a Secret.
func (s *Set) AddData(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) >= shortest && s.data.texts.add(value) && len(value) <= longestCopy {
			s.data.forms.add(value)
		}
	}
}

// AddNames registers names that messages need. Masking one because a Secret holds it too would only give that away.
func (s *Set) AddNames(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range names {
		s.data.names.add(name)
	}
}

func (d *data) maskCopies(text string) string {
	for _, form := range d.forms.longestFirst() {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

// A message sets a quotation off by spaces, quotes or brackets. A URL or a setting has parts within that.
var (
	quotation = regexp.MustCompile(regexp.QuoteMeta(Mask) + "|[^\\s\"'`,;()\\[\\]{}<>]+")
	part      = regexp.MustCompile(`[^:=@/&?\\]+`)
)

func (d *data) maskQuotes(text string) string {
	if len(d.texts.has) == 0 {
		return text
	}
	for _, form := range d.forms.longestFirst() {
		switch {
		case !strings.Contains(text, form) || d.names.contains(form) || strings.Contains(Mask, form):
		case isWord(form):
			text = maskWord(text, form)
		default:
			text = strings.ReplaceAll(text, form, Mask)
		}
	}
	return quotation.ReplaceAllStringFunc(text, func(found string) string {
		if masked := d.maskPiece(found); masked != found {
			return masked
		}
		return part.ReplaceAllStringFunc(found, d.maskPiece)
	})
}

// maskPiece masks a piece of a message if some Secret has it anywhere in its data, as a file of settings has a password.
func (d *data) maskPiece(found string) string {
	piece := strings.TrimRight(found, ".:")
	isName := func() bool { return d.names.contains(strings.TrimLeft(piece, ":=@/")) }
	if len(piece) < shortest || piece == Mask || isWord(piece) || !d.texts.contains(piece) || isName() {
		return found
	}
	return Mask + found[len(piece):]
}

func isWord(text string) bool {
	return len(text) < longestWord && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}
