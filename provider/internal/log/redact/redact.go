// Package redact removes secrets, and their common encodings, from text that the user will see.
package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// A text shorter than this is removed only where it stands as a word: "app" must not eat into "apply".
const shortest = 6

// Set is a growing collection of secrets. The zero value is empty and ready to use.
type Set struct {
	mu    sync.Mutex
	forms forms
	words map[string]bool
	data  data
}

// Add registers secrets.
func (s *Set) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		s.forms.add(secret)
	}
}

// word matches a mask too, so that cleaning a text twice changes nothing.
var word = regexp.MustCompile(regexp.QuoteMeta(Mask) + `|[\pL\pN]+`)

// Words splits text into its runs of letters and digits.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// AddWords registers words that were made from secrets. They are masked only where they stand alone.
func (s *Set) AddWords(words ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.words == nil {
		s.words = map[string]bool{}
	}
	for _, word := range words {
		s.words[word] = true
	}
}

// Clean masks all that a text may quote, whoever wrote it: the secrets, and the data of Secret objects, whole or in part.
func (s *Set) Clean(text string) string { return s.clean(text, s.data.maskQuotes) }

// CleanValue is for the value of a field, in which a Secret's file is masked only by whole lines.
func (s *Set) CleanValue(text string) string { return s.clean(text, s.data.maskCopies) }

// CleanName is for the name of an object or a field, which is no less public for being among a Secret's data.
func (s *Set) CleanName(text string) string {
	return s.clean(text, func(part string) string { return part })
}

// clean masks the secrets, and then has more done to what is left between the masks.
func (s *Set) clean(text string, more func(string) string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	parts := strings.Split(s.maskSecrets(text), Mask)
	for i, part := range parts {
		parts[i] = more(part)
	}
	return strings.Join(parts, Mask)
}

func (s *Set) maskSecrets(text string) string {
	text = s.forms.mask(text, func(text, form string) string {
		if len(form) < shortest {
			return maskWord(text, form)
		}
		return strings.ReplaceAll(text, form, Mask)
	})
	if len(s.words) == 0 {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(found string) string {
		if s.words[found] {
			return Mask
		}
		return found
	})
}

func formsOf(secret string) []string {
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return nil
	}
	all := []string{secret, base64.StdEncoding.EncodeToString([]byte(secret))}
	if len(secret) < shortest {
		return all
	}
	quoted := strconv.Quote(secret)
	all = append(all, quoted[1:len(quoted)-1], url.QueryEscape(secret), url.PathEscape(secret), hex.EncodeToString([]byte(secret)))
	asJSON, _ := json.Marshal(secret) // A string always encodes.
	all = append(all, string(asJSON[1:len(asJSON)-1]), strings.ReplaceAll(secret, "'", "''"))
	// Inside a longer base64 text, the secret can start at any of three offsets.
	for offset, skip := range []int{0, 2, 3} {
		padded := append(make([]byte, offset), secret...)
		if inner := base64.RawStdEncoding.EncodeToString(padded)[skip : len(padded)*4/3]; len(inner) >= shortest {
			all = append(all, inner)
		}
	}
	for line := range strings.Lines(secret) {
		if line = strings.TrimSpace(line); len(line) >= shortest {
			all = append(all, line)
		}
	}
	return all
}

func maskWord(text, word string) string {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	var out strings.Builder
	for at := 0; ; {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return out.String() + text[at:]
		}
		start, end := at+i, at+i+len(word)
		if inWord(start-1) || inWord(end) {
			out.WriteString(text[at:end])
		} else {
			out.WriteString(text[at:start] + Mask)
		}
		at = end
	}
}

// Differences returns text with the words masked in which it departs from other,
// a text that was made in the same way from different secrets.
func Differences(text, other string) string {
	if text == other {
		return text
	}
	words, others := strings.Split(text, " "), strings.Split(other, " ")
	for i, word := range words {
		if !slices.Contains(others, word) {
			words[i] = Mask
		}
	}
	return strings.Join(slices.Compact(words), " ")
}
