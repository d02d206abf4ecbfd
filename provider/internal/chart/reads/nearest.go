package reads

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// The costs of the ways in which a key can differ from the one that was meant.
const (
	respelt    = 0 // image_tag or "image.tag" for image.tag, and replicacount for replicaCount
	misspelt   = 1 // replcas for replicas
	misplaced  = 2 // for each level that only one of the two paths has
	sameStem   = 3 // replicas for replicaCount
	mostAtOnce = 5
	unrelated  = mostAtOnce + 1
)

// Guess is the key that was probably meant.
type Guess struct {
	Path Path
	cost int
}

// IsSpelling reports a key that differs only in how it is written.
func (g Guess) IsSpelling() bool { return g.Path != nil && g.cost <= misspelt }

// Nearest returns the key, of those that the chart reads by name, that is most like one with some value. It has no Path
// if none is similar.
func (n *Node) Nearest(to Path, value any) Guess {
	// No guess beats a slip of spelling, and only maps whose paths begin with the same letters can hold one.
	letters := plain(to...)
	isOnTheWay := func(path Path) bool { return strings.HasPrefix(letters, plain(path...)) }
	if guess := nearest(to, n.named(nil, to, isOnTheWay), misspelt); guess.Path != nil {
		return guess
	}
	named := n.named(nil, to, func(Path) bool { return true })
	guess := nearest(to, named, mostAtOnce)
	if guess.Path != nil {
		return guess
	}
	// The key may be a level too many, as the chart's own name is around its values.
	for inner := range Leaves(to, value) {
		lifted := slices.Concat(to[:len(to)-1], inner[len(to):])
		// Only the chart's own words are suggested, since the keys inside the value may be secret.
		isNamed := slices.ContainsFunc(named, func(path Path) bool { return slices.Equal(path, lifted) })
		if len(inner) > len(to) && isNamed {
			return Guess{lifted, misplaced}
		}
	}
	return guess
}

// named lists the keys below a node that are read by name, in the maps that enters accepts. Where any key is read,
// it takes that of the path to.
func (n *Node) named(at, to Path, enters func(Path) bool) (paths []Path) {
	if !enters(at) {
		return nil
	}
	for key, inner := range n.Keys {
		path := at.child(key)
		paths = append(append(paths, path), inner.named(path, to, enters)...)
	}
	if n.Each != nil && len(at) < len(to)-1 && to.Within(at) {
		paths = append(paths, n.Each.named(at.child(to[len(at)]), to, enters)...)
	}
	return paths
}

// NearestIn returns the most similar key that has a value in some data, and is no more than one mistake away.
func NearestIn(data map[string]any, to Path) Guess {
	var present []Path
	var visit func(Path, map[string]any)
	visit = func(path Path, fields map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if fields[key] != nil {
				present = append(present, path.child(key))
			}
			inner, _ := fields[key].(map[string]any)
			visit(path.child(key), inner)
		}
	}
	visit(nil, data)
	return nearest(to, present, misplaced)
}

// nearest has no Path if each costs more than most.
func nearest(to Path, among []Path, most int) Guess {
	best := Guess{cost: unrelated}
	for _, path := range among {
		if to.Within(path) {
			continue
		}
		if guess := (Guess{path, distance(to, path, most)}); guess.cost <= most && guess.isBetter(best, to) {
			best = guess
			most = guess.cost
		}
	}
	return best
}

func (g Guess) isBetter(other Guess, to Path) bool {
	if g.cost != other.cost {
		return g.cost < other.cost
	}
	edits := func(p Path) int { return levenshtein.Distance(to.last(), p.last(), nil) }
	return cmp.Or(cmp.Compare(edits(g.Path), edits(other.Path)), slices.Compare(g.Path, other.Path)) < 0
}

// distance is exact only up to most.
func distance(given, meant Path, most int) int {
	if plain(given...) == plain(meant...) {
		return respelt
	}
	// A key with dots in it may have been meant as a path.
	given = slices.Concat(given[:len(given)-1], strings.Split(given.last(), "."))
	from := given[:len(given)-1]
	to := meant[:len(meant)-1]
	shared := inCommon(from, to)
	apart := len(from) + len(to) - 2*shared
	if misplaced*apart > most {
		return unrelated
	}
	// A key of the same name in a map of another name, as grafana.tolerations is to exporter.tolerations, sets something else.
	isSideways := shared < min(len(from), len(to))
	if isSideways && spellingCost(plain(onlyIn(from, to)...), plain(onlyIn(to, from)...)) == unrelated {
		return unrelated
	}
	return misplaced*apart + spellingCost(plain(given.last()), plain(meant.last()))
}

// inCommon counts the keys that two paths share, in their order.
func inCommon(a, b Path) (count int) {
	for _, key := range a {
		if i := slices.Index(b, key); i >= 0 {
			count++
			b = b[i+1:]
		}
	}
	return count
}

// onlyIn returns the keys of a path that another lacks.
func onlyIn(path, other Path) Path {
	return slices.DeleteFunc(slices.Clone(path), func(key string) bool { return slices.Contains(other, key) })
}

func spellingCost(a, b string) int {
	const shortestStem = 4
	shorter := min(len(a), len(b))
	stem := 0
	for stem < shorter && a[stem] == b[stem] {
		stem++
	}
	sorted := func(s string) string { return string(slices.Sorted(slices.Values([]byte(s)))) }
	switch edits := levenshtein.Distance(a, b, nil); {
	case edits == 0:
		return respelt
	case edits == 1 && shorter >= 2, edits == 2 && (shorter >= 8 || sorted(a) == sorted(b)):
		return misspelt
	case stem >= shortestStem && stem >= shorter-1, shorter >= shortestStem && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a)):
		return sameStem
	case hasMisspeltStem(a, b):
		return sameStem + misspelt
	}
	return unrelated
}

// hasMisspeltStem reports a key that, but for its last letter and one slip, begins another: replcas for replicaCount.
func hasMisspeltStem(given, meant string) bool {
	const shortestStem = 6
	stem := len(given) - 1
	if stem < shortestStem || len(meant) <= stem {
		return false
	}
	begins := func(length int) bool { return levenshtein.Distance(given[:stem], meant[:length], nil) <= 1 }
	return slices.ContainsFunc([]int{stem - 1, stem, stem + 1}, begins)
}

// plain joins keys without what differs between camelCase, snake_case and kebab-case.
func plain(keys ...string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.Join(keys, ""))
}
