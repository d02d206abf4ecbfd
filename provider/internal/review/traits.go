package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// trait is a power or an opening, such as the capability NET_ADMIN in a container.
type trait struct{ what, which, container string }

// traits holds each by its plain value, with that value as it may be shown.
type traits map[trait]string

func (t traits) add(what, container string, which ...any) {
	var plain, shown string
	for _, part := range which {
		plain += fmt.Sprint(diff.Plain(part))
		shown += fmt.Sprint(part)
	}
	t[trait{what, plain, container}] = shown
}

// beyond words those that others lacks, or is empty.
func (t traits) beyond(others traits) string {
	var byKind grouping[string]
	for _, key := range slices.SortedFunc(maps.Keys(t), func(a, b trait) int {
		return cmp.Or(cmp.Compare(a.container, b.container), cmp.Compare(a.what, b.what), cmp.Compare(a.which, b.which))
	}) {
		if _, had := others[key]; !had {
			byKind.add(key.what+"\x00"+key.container, t[key])
		}
	}
	var texts []string
	for _, kind := range byKind.texts {
		what, container, _ := strings.Cut(kind, "\x00")
		text := strings.TrimSpace(what + " " + strings.Join(byKind.members[kind], ", "))
		if container != "" {
			text += " in " + container
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "; ")
}

func is(fields map[string]any, name string, value any) bool {
	return fields[name] != nil && identityOf(fields[name]) == fmt.Sprint(value)
}

// label is the name of a list's item, which paths show too.
func label(item map[string]any) string { return fmt.Sprint(diff.Plain(item["name"])) }
