package shape

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
)

// usage sums up what templates do with one value.
type usage struct {
	// isWhole says that it is passed on with all that is inside, and isRanged that any of its keys or items may be read.
	isWhole, isRanged bool
	// holdsDefaults says that its keys are the defaults of the map around it.
	holdsDefaults bool
	// names holds its keys that are read by name.
	names sets.Set[string]
	// taken holds the kinds that any function takes which is given it, and wanted those that one is there to handle.
	taken, wanted kinds
	// tested holds the kinds that templates tell apart.
	tested kinds
	// fields holds what each Kubernetes field takes that it is written to.
	fields []kinds
	// isBare says that it is written as it is to a field that Kubernetes doesn't have, where YAML gives it its kind.
	isBare bool
	// isStringified says that it goes through `toString`, which a text needs only if it may be something else.
	isStringified bool
}

// takers holds the functions that say something of their arguments' kinds.
var takers = reads.ByName(map[string]kinds{
	"tpl trunc trim trimAll trimPrefix trimSuffix upper lower title replace contains hasPrefix hasSuffix b64enc b64dec " +
		"sha256sum indent nindent split splitList semver semverCompare regexMatch regexFind regexReplaceAll": texts,
	"quote squote print printf cat toString " + reads.Printing:               scalars,
	"int int64 float64 add add1 sub mul div mod max min addf subf mulf divf": texts | numbers,
	reads.Enabling: booleans,
	"not and or default coalesce ternary required empty eq ne lt le gt ge include dict list tuple set " +
		"kindIs kindOf typeIs typeIsLike typeOf": 0,
})

// wishes holds the uses that show a kind to be expected, whatever the default is.
var wishes = reads.ByName(map[string]kinds{
	"int int64 add add1 sub mul div mod max min": integers,
	"float64 addf subf mulf divf":                numbers,
	"join has first concat append":               lists,
	"hasKey keys merge mergeOverwrite omit pick": mappings,
	reads.Ranging:         lists,
	reads.RangingWithKeys: mappings,
	reads.Enabling:        booleans,
})

// goKinds holds the words of `kindIs` and `typeIs`.
var goKinds = map[string]kinds{
	"string": texts, "bool": booleans, "int": integers, "int64": integers, "float64": numbers,
	"slice": lists, "[]interface {}": lists, "map": mappings, "map[string]interface {}": mappings,
}

func usageOf(nodes []*reads.Node) usage {
	u := usage{names: sets.New[string]()}
	for _, node := range nodes {
		u.isWhole = u.isWhole || node.Whole
		u.isRanged = u.isRanged || node.Each != nil
		u.names = u.names.Union(sets.KeySet(node.Keys))
		for _, use := range node.Uses {
			u.add(use)
		}
	}
	if len(u.names) > 0 && u.taken.within(scalars) {
		// It is printed where it is a scalar, and read by its keys where it is a map.
		u.isWhole = false
		u.tested |= u.taken
	}
	return u
}

func (u *usage) add(use reads.Use) {
	taken, isKnown := takers[use.By]
	if !isKnown {
		taken = anything
	}
	u.taken |= taken
	u.wanted |= wishes[use.By]
	switch use.By {
	case "kindIs", "typeIs", "typeIsLike":
		u.tested |= goKinds[use.First]
	case "kindOf", "typeOf":
		u.tested = anything
	case reads.Defaulting:
		u.holdsDefaults = true
	case "toString":
		u.isStringified = true
	case reads.Printing, "toYaml", "toJson":
		if field := fieldKinds(use.Kind, use.Field); field != 0 {
			u.fields = append(u.fields, field)
		} else if use.Field != "" {
			u.isBare = true
		}
	}
}

// inFields returns the kinds that some field takes which the value is written to.
func (u usage) inFields() (all kinds) {
	for _, field := range u.fields {
		all |= field
	}
	return all
}

// isCount reports a value that is written to a field which takes only integers, or is used as one.
func (u usage) isCount() bool {
	return slices.Contains(u.fields, integers) || u.wanted&numbers == integers
}
