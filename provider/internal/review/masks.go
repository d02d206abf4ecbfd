package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Masks say what may not be shown as it is.
type Masks struct {
	// Secret fields depend on a secret, now or at the last update.
	Secret []diff.Fields
	// Generated fields differ on every render, and Unknown ones depend on a value that is not known yet.
	Generated, Unknown diff.Fields
	// Texts are masked wherever they turn up.
	Texts *redact.Set
}

// lastApplied is where kubectl keeps a copy of a whole object.
const lastApplied = "metadata.annotations.kubectl.kubernetes.io/last-applied-configuration"

func (m Masks) isSecret(key object.Key, path string) bool {
	isData := strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "stringData.")
	return key.GroupKind == object.Secret && isData || path == lastApplied ||
		slices.ContainsFunc(m.Secret, func(fields diff.Fields) bool { return fields.Has(key, path) })
}

// isNearSecret reports a field that would be secret in another place of its list.
func (m Masks) isNearSecret(key object.Key, path string) bool {
	return slices.ContainsFunc(m.Secret, func(fields diff.Fields) bool { return fields.HasLike(key, path) })
}

// hasAny reports whether any field of a CRD has a mark.
func (m Masks) hasAny(key object.Key) bool {
	return m.isSecret(key, "") || m.Generated.Has(key, "") || m.Unknown.Has(key, "")
}

// markOf returns the mark of a field as it will be, or nothing.
func (m Masks) markOf(key object.Key, path string) diff.Mark {
	// An object that may be another altogether is compared as a placeholder renders it.
	switch isWhollyUnknown := m.Unknown[diff.Everything] != nil || m.Unknown.Whole(key); {
	case m.Generated.Has(key, path) && !m.Generated.Whole(key):
		return diff.Generated
	case m.Unknown.Has(key, path) && !isWhollyUnknown:
		return diff.Unknown
	case m.isSecret(key, path):
		return diff.Secret
	}
	return ""
}

// text cleans a sentence.
func (m Masks) text(text string) string { return textfile.Inert(m.Texts.Clean(text)) }

func (m Masks) name(name string) string { return textfile.Inert(m.Texts.CleanName(name)) }

func (m Masks) ref(key object.Key) Ref {
	return Ref{Group: m.name(key.Group), Kind: m.name(key.Kind), Namespace: m.name(key.Namespace), Name: m.name(key.Name)}
}

// value returns a copy of a JSON-like value with the secret texts masked, and nothing left under a mark that hides.
func (m Masks) value(value any) any {
	switch v := value.(type) {
	case map[string]any:
		clean := make(map[string]any, len(v))
		for name, item := range v {
			if item != nil {
				clean[m.Texts.CleanName(name)] = m.value(item)
			}
		}
		return clean
	case []any:
		return m.values(v)
	case diff.Marked:
		if v.As != diff.Default {
			return diff.Marked{As: v.As}
		}
		return diff.Marked{Value: diff.Shown(m.value(v.Value)), As: v.As}
	case string:
		return m.Texts.CleanValue(v)
	case int64, float64:
		if text := fmt.Sprint(v); m.Texts.CleanValue(text) != text {
			return diff.Marked{As: diff.Secret}
		}
	}
	return value
}

func (m Masks) values(items []any) []any {
	if items == nil {
		return nil
	}
	clean := make([]any, len(items))
	for i, item := range items {
		clean[i] = m.value(item)
	}
	return clean
}

func (m Masks) edit(e diff.Edit) diff.Edit {
	e.Path = m.Texts.CleanName(e.Path)
	e.Old = m.value(e.Old)
	e.New = m.value(e.New)
	e.Removed = m.values(e.Removed)
	e.Added = m.values(e.Added)
	return e
}
