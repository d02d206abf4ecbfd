package shape

import (
	"cmp"
)

// rule is what a JSON schema says of one value, with its references and combinations worked out.
// The zero rule says nothing.
type rule struct {
	// forbidden holds the kinds that the value can't be.
	forbidden kinds
	keys      map[string]rule
	// isClosed forbids keys other than those, and rest, if set, is the rule for keys of the user's choice.
	isClosed bool
	rest     *rule
	item     *rule

	description string
	enum        []any
}

func (r rule) allowed() kinds { return anything &^ r.forbidden }

// both returns the rule of allOf.
func both(a, b rule) rule {
	joined := join(a, b, both)
	joined.forbidden = a.forbidden | b.forbidden
	joined.isClosed = a.isClosed || b.isClosed
	joined.enum = a.enum
	if a.enum == nil {
		joined.enum = b.enum
	}
	return joined
}

// either returns the rule of anyOf and oneOf.
func either(a, b rule) rule {
	joined := join(a, b, either)
	joined.forbidden = a.forbidden & b.forbidden
	isOpen := func(r rule) bool { return r.allowed().has(mappings) && !r.isClosed }
	joined.isClosed = (a.isClosed || b.isClosed) && !isOpen(a) && !isOpen(b)
	takesAnyItem := func(r rule) bool { return r.allowed().has(lists) && r.item == nil }
	if takesAnyItem(a) || takesAnyItem(b) {
		joined.item = nil
	}
	isUnlisted := func(r rule) bool { return r.allowed() != 0 && r.enum == nil }
	if !isUnlisted(a) && !isUnlisted(b) {
		joined.enum = append(a.enum, b.enum...)
	}
	return joined
}

// join has the parts of two rules, and combines those that both have. It uses up both, and so costs only the size of b.
func join(a, b rule, combine func(a, b rule) rule) rule {
	optional := func(a, b *rule) *rule {
		if a == nil || b == nil {
			return cmp.Or(a, b)
		}
		return new(combine(*a, *b))
	}
	joined := rule{
		keys: a.keys, rest: optional(a.rest, b.rest), item: optional(a.item, b.item),
		description: cmp.Or(a.description, b.description),
	}
	if joined.keys == nil {
		joined.keys = map[string]rule{}
	}
	for key, inner := range b.keys {
		if other, has := a.keys[key]; has {
			inner = combine(other, inner)
		}
		joined.keys[key] = inner
	}
	return joined
}
