package yamltext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxGrowth is about the most bytes that aliases may add to the texts of one Budget.
const MaxGrowth = 16 << 20

// nodeSize is what a value counts for besides its text, so that many small ones add up too.
const nodeSize = 16

// ErrAliases marks a text that is small only because it repeats itself.
var ErrAliases = fmt.Errorf("its aliases expand to more than the limit of %d MiB", MaxGrowth>>20)

// Budget counts what the aliases of some texts add to them. The zero value is ready to use.
type Budget struct{ spent int }

// Spend is called before a text is decoded, which writes out each alias. A fault in the text is left for the decoder to find.
func (b *Budget) Spend(text string) error {
	if !mayHaveAlias(text) {
		return nil
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); b.spent <= MaxGrowth; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		b.measure(&document, map[*yaml.Node]int{})
	}
	return ErrAliases
}

// measure returns a node's size with its aliases written out. An anchor comes before its aliases, so sizes has it by then.
func (b *Budget) measure(node *yaml.Node, sizes map[*yaml.Node]int) int {
	if b.spent > MaxGrowth {
		return 0
	}
	if node.Kind == yaml.AliasNode {
		b.spent += sizes[node.Alias]
		return sizes[node.Alias]
	}
	size := nodeSize + len(node.Value)
	for _, inner := range node.Content {
		size += b.measure(inner, sizes)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}

var (
	anchor = regexp.MustCompile(`&[\w-]+`)
	alias  = regexp.MustCompile(`\*[\w-]+`)
)

// mayHaveAlias spares most texts a second parse. One with a zero byte may be UTF-16, which the parser reads too.
func mayHaveAlias(text string) bool {
	anchors := map[string]bool{}
	for _, found := range anchor.FindAllString(text, -1) {
		anchors[found[1:]] = true
	}
	isAlias := func(found string) bool { return anchors[found[1:]] }
	return strings.Contains(text, "\x00") || len(anchors) > 0 && slices.ContainsFunc(alias.FindAllString(text, -1), isAlias)
}
