package typed

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// portable matches the names that all three languages take. Python garbles a capital after a separator.
	portable = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([-_][a-z0-9][A-Za-z0-9]*)*$`)
	// garbled matches the other thing that Python misreads: it would spell TLS_key as tl_s_key.
	garbled = regexp.MustCompile(`[A-Z]{2}[-_]`)
	word    = regexp.MustCompile(`[A-Za-z0-9]+`)

	// goMember matches the fields and methods that Go's generator gives to an Args or an Output.
	goMember = regexp.MustCompile(`^(ApplyT|ApplyTWithContext|Elem|OutputState|To.+Output(WithContext)?|` +
		`(?i:ElementType|GetIsSecret)|IsSecretProp)$`)
	// objectMembers are on every JavaScript object, so no literal would fit a type that gave them another meaning.
	objectMembers = []string{
		"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString", "valueOf",
	}

	// goSuffixes matches the words that the generators append to a type's name, to name the types that go with it.
	goSuffixes = regexp.MustCompile(`(Args|Array|Dict|Input|Map|Output|Ptr)+$`)

	// These find the words of a name as Python's generator does. A plural such as IPs is one word.
	afterLower   = regexp.MustCompile(`([^A-Z])([A-Z])`)
	afterAcronym = regexp.MustCompile(`([A-Z])([A-Z][a-rt-z_])`)
)

// propertyNames names the property of each of an object's keys.
//
// A name that a language would give to two keys goes to neither, and each takes a longer one. So when a newer chart adds
// a key that is like an old one, a program that sets the old one fails to compile, and never sets the new one instead.
func propertyNames(keys []string) map[string]string {
	names := make(map[string]string, len(keys))
	inGo := map[string]int{}
	inPython := map[string]int{}
	isContested := func(key string) bool { return inGo[goName(names[key])] > 1 || inPython[pythonName(names[key])] > 1 }
	for unnamed := keys; len(unnamed) > 0; {
		for _, key := range unnamed {
			names[key] = nextName(key, names[key])
			inGo[goName(names[key])]++
			inPython[pythonName(names[key])]++
		}
		unnamed = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isContested(key) })
	}
	return names
}

// nextName is the name that a key tries after another: first its own, then one that tells its spelling, then a digest.
func nextName(key, tried string) string {
	switch tried {
	case "":
		return preferredName(key)
	case preferredName(key):
		return camel(key) + style(key)
	}
	return tried + "_" + digest(tried+key)
}

// style is the usual word for how a key is spelled.
func style(key string) string {
	switch {
	case strings.Contains(key, "."):
		return "Dotted"
	case strings.Contains(key, "-"):
		return "Kebab"
	case key == strings.ToUpper(key):
		return "Upper"
	case strings.Contains(key, "_"):
		return "Snake"
	case key != word.FindString(key):
		return "Punctuated"
	case key == capital(key):
		return "Pascal"
	}
	return "Camel"
}

// preferredName is the key itself if every language can take it.
func preferredName(key string) string {
	name := key
	if !portable.MatchString(key) || garbled.MatchString(key) {
		name = camel(key)
	}
	switch {
	case strings.ContainsFunc(unaccented(key), isForeign):
		return name + "_" + digest(key)
	case isReserved(name):
		return name + "_"
	}
	return name
}

func isReserved(name string) bool {
	// In Python a property called pulumi would hide the module from the decorators below it.
	return pythonName(name) == "pulumi" || goMember.MatchString(goName(name)) || slices.Contains(objectMembers, name)
}

// isForeign reports whether camel loses the meaning of a character.
func isForeign(r rune) bool { return r > unicode.MaxASCII }

// camel joins the ASCII words of any text into a name that starts with a small letter.
func camel(text string) string {
	var name strings.Builder
	for i, part := range words(text) {
		if part == strings.ToUpper(part) {
			part = strings.ToLower(part)
		}
		if i == 0 {
			name.WriteString(strings.ToLower(part[:1]) + part[1:])
		} else {
			name.WriteString(capital(part))
		}
	}
	if name.Len() == 0 || unicode.IsDigit(rune(name.String()[0])) {
		return "key" + name.String()
	}
	return name.String()
}

func words(text string) []string { return word.FindAllString(unaccented(text), -1) }

func unaccented(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:2])
}

// goName and pythonName give what Pulumi's generators call a property, short of the underscore after a keyword.
// Importing the generators for this would slow every start of the plugin.
func goName(name string) string {
	parts := strings.Split(name, "-")
	for i, part := range parts {
		parts[i] = capital(part)
	}
	return strings.Join(parts, "")
}

func pythonName(name string) string {
	name = afterLower.ReplaceAllString(strings.ReplaceAll(name, "-", "_"), "${1}_$2")
	return strings.ToLower(afterAcronym.ReplaceAllString(name, "${1}_$2"))
}

// typeName names the type of a property after its path, as in Values_Webhook_Image. No two paths share a name, so a key
// that a newer chart adds renames no type. With the separator, service.account differs from serviceAccount. With the
// underscore at the end, the type of configMap differs from Go's map of configs.
func typeName(parent, property string) string {
	name := parent + "_" + goName(property)
	if goSuffixes.MatchString(name) {
		return name + "_"
	}
	return name
}
