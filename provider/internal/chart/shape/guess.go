package shape

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// guess returns the kinds that a value takes where no schema says, from its defaults and from what templates do with it.
// It returns none if there is no default.
func guess(defaults []any, u usage) (all kinds) {
	for _, value := range defaults {
		all |= guessFrom(value, u)
	}
	return all
}

func guessFrom(value any, u usage) kinds {
	switch kind := kindOf(value); kind {
	case texts:
		return guessText(value.(string), u)
	case integers, fractions:
		return guessNumber(value, u)
	case booleans:
		if value == true {
			return kind | u.tested&texts
		}
		return kind | u.tested&texts | besidesPlaceholder(kind, u)
	case lists, mappings:
		if isEmpty(value) {
			return kind | u.tested | besidesPlaceholder(kind, u)
		}
		if u.isWhole {
			return kind | u.tested
		}
		return kind
	}
	return 0
}

// besidesPlaceholder returns the other kinds that a value takes whose default only says "not set". Charts write `{}` for
// a list or a name, and `false` or `""` for a map.
func besidesPlaceholder(kind kinds, u usage) kinds {
	others := u.wanted
	if len(u.names) > 0 {
		others |= mappings
	}
	if !u.inFields().has(kind) {
		others |= u.inFields()
	}
	if u.taken == texts || !kind.has(scalars) && u.taken.within(scalars) {
		others |= u.taken
	}
	return others
}

func guessText(text string, u usage) kinds {
	all := texts | u.tested&scalars | u.wanted&scalars
	if slices.ContainsFunc(u.fields, func(field kinds) bool { return field.has(numbers) }) {
		all |= u.inFields() & numbers
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		all |= numbers
	}
	if u.isStringified {
		all |= scalars
	}
	if text == "true" || text == "false" {
		all |= booleans
	}
	// A document may be given as data too, if the template can turn that into text.
	if isDocument := text == "" || strings.Contains(text, "\n"); isDocument && u.taken.has(lists|mappings) {
		return anything
	}
	if text != "" {
		return all
	}
	if u.isBare {
		all |= scalars
	}
	return all | besidesPlaceholder(texts, u)
}

// guessNumber allows fractions unless the value is known to be a count, since a ratio or a rate may default to 1.
func guessNumber(value any, u usage) kinds {
	number, isFloat := value.(float64)
	// Pulumi's integers have 32 bits in some languages.
	isSmall := isFloat && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
	tested := u.tested & texts
	switch {
	case isSmall && u.isCount():
		return integers | tested
	case isSmall && u.inFields() == texts|integers:
		return texts | integers
	}
	return numbers | tested | u.inFields()&texts
}

// guessFromUse is for a value that is null or absent. One that is only tested may be anything.
func guessFromUse(u usage) kinds {
	switch {
	case len(u.names) > 0 && !u.isWhole && !u.isRanged:
		return mappings | u.tested
	case len(u.names) > 0 || u.isRanged || !u.taken.within(scalars):
		return anything
	case u.inFields().within(scalars) && !u.isBare:
		return u.inFields() | u.tested
	}
	return u.taken | u.tested
}

// isEmpty reports "", [] and {}.
func isEmpty(value any) bool {
	return kindOf(value).has(texts|lists|mappings) && reflect.ValueOf(value).Len() == 0
}
