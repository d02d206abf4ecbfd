// Package generated finds the random texts that a chart has put into Secrets, and what stands in their place in the Secrets
// as they are stored. It is pure.
package generated

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Entry names one key of one Secret.
type Entry struct {
	Secret object.Key
	Name   string
}

// Values are the decoded data of Secrets.
type Values map[Entry]string

// Lasts reports a Secret whose generated values are kept. One for TLS is renewed whole.
func Lasts(o object.Object) bool {
	return o.Kind() == object.Secret && object.Field[string](o.Object, "type") != string(corev1.SecretTypeTLS)
}

// ValuesOf reads the Secrets among objects. Of two with one name, the later wins where both have a key.
func ValuesOf(objects []object.Object) Values {
	values := Values{}
	for _, o := range objects {
		if !Lasts(o) {
			continue
		}
		data := object.Field[map[string]any](object.AsStored(o).Object, "data")
		for name := range data {
			if text, ok := decode(object.Field[string](data, name)); ok {
				values[Entry{o.Key(), name}] = text
			}
		}
	}
	return values
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func decode(text string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err == nil
}

// form is a way to write a random text that can be undone, or that gives the same if it is done twice.
type form struct {
	write func(string) string
	read  func(string) (string, bool)
}

func asItIs(text string) (string, bool) { return text, true }

var forms = []form{{strings.Clone, asItIs}, {strings.ToLower, asItIs}, {strings.ToUpper, asItIs}, {encode, decode}}

// ShortestPart is the length below which a text may be part of another by chance.
const ShortestPart = 4

// Place is where a random text stands in a value.
type Place struct {
	Entry
	// Text is its index among those that were looked for.
	Text     int
	at, size int
	form     form
}

// Find returns the places of random texts among values.
func Find(texts []string, values Values) (places []Place) {
	for entry, value := range values {
		for i, text := range texts {
			for _, f := range forms {
				written := f.write(text)
				if at := strings.Index(value, written); at >= 0 && text != "" && (len(text) >= ShortestPart || written == value) {
					places = append(places, Place{Entry: entry, Text: i, at: at, size: len(written), form: f})
					break
				}
			}
		}
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Text, b.Text), object.Compare(a.Secret, b.Secret), cmp.Compare(a.Name, b.Name))
	})
	return places
}

// Stored is what the Secrets held in the revisions in effect, and what they hold in the cluster.
type Stored struct{ Recorded, Live Values }

// at prefers the cluster's value. edited says that someone has changed it there.
func (s Stored) at(entry Entry) (value string, edited bool) {
	recorded, isRecorded := s.Recorded[entry]
	if live, isLive := s.Live[entry]; isLive {
		return live, isRecorded && live != recorded
	}
	return recorded, false
}

// Recover returns, by its index, what each random text would have had to be to give the stored values.
// It leaves out one that has no stored counterpart, or whose counterpart someone has emptied.
func Recover(places []Place, fresh Values, stored Stored) map[int]string {
	type candidate struct {
		match
		text int
	}
	var edits, others []candidate
	emptied := map[int]bool{}
	for _, place := range places {
		value, edited := stored.at(place.Entry)
		emptied[place.Text] = emptied[place.Text] || edited && value == ""
		for _, m := range counterparts(fresh[place.Entry], place.at, place.size, value) {
			var ok bool
			if m.value, ok = place.form.read(m.value); ok && edited {
				edits = append(edits, candidate{m, place.Text})
			} else if ok {
				others = append(others, candidate{m, place.Text})
			}
		}
	}
	// Of two that fit alike, the one that someone has set wins.
	candidates := append(edits, others...)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })
	recovered, taken := map[int]string{}, map[string]bool{}
	for _, c := range candidates {
		// A password that is new to a file must not take the value of its neighbour.
		if _, has := recovered[c.text]; !has && (c.fit == whole || !taken[c.value]) {
			recovered[c.text], taken[c.value] = c.value, true
		}
	}
	maps.DeleteFunc(recovered, func(text int, _ string) bool { return emptied[text] })
	return recovered
}
