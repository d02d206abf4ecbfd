package redact

import (
	"regexp"
	"slices"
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
	forms forms
	// lines holds those of the texts that are no file, such as a URL.
	texts, lines, names corpus
	public              []func(string) bool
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
			if !strings.Contains(strings.TrimSpace(value), "\n") {
				s.data.lines.add(value)
			}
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

// AddPublic registers a test for texts that anyone knows, though a Secret holds them too.
func (s *Set) AddPublic(isPublic func(text string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data.public = append(s.data.public, isPublic)
}

func (d *data) isPublic(text string) bool {
	return slices.ContainsFunc(d.public, func(isPublic func(string) bool) bool { return isPublic(text) })
}

// maskCopies leaves the pieces of files alone, since some charts put all their settings into a Secret.
func (d *data) maskCopies(text string) string {
	text = d.forms.mask(text, func(text, form string) string {
		if !strings.Contains(text, form) || d.isPublic(form) {
			return text
		}
		return strings.ReplaceAll(text, form, Mask)
	})
	return d.maskPieces(text, &d.lines)
}

func (d *data) maskQuotes(text string) string {
	text = d.forms.mask(text, func(text, form string) string {
		switch {
		case !strings.Contains(text, form) || d.names.contains(form) || strings.Contains(Mask, form) || d.isPublic(form):
			return text
		case isWord(form):
			return maskWord(text, form)
		}
		return strings.ReplaceAll(text, form, Mask)
	})
	return d.maskPieces(text, &d.texts)
}

// A message sets a quotation off by spaces, quotes or brackets. A URL or a setting has parts within that.
var (
	quotation = regexp.MustCompile(regexp.QuoteMeta(Mask) + "|[^\\s\"'`,;()\\[\\]{}<>]+")
	part      = regexp.MustCompile(`[^:=@/&?\\]+`)
)

// maskPieces masks each piece of a text that some data has anywhere, as a file of settings has a password.
func (d *data) maskPieces(text string, of *corpus) string {
	if len(of.has) == 0 {
		return text
	}
	mask := func(found string) string {
		piece := strings.TrimRight(found, ".:")
		if len(piece) < shortest || piece == Mask || isWord(piece) || !of.contains(piece) ||
			d.names.contains(strings.TrimLeft(piece, ":=@/")) || d.isPublic(piece) {
			return found
		}
		return Mask + found[len(piece):]
	}
	return quotation.ReplaceAllStringFunc(text, func(found string) string {
		if masked := mask(found); masked != found {
			return masked
		}
		return part.ReplaceAllStringFunc(found, mask)
	})
}

func isWord(text string) bool {
	return len(text) < longestWord && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}
