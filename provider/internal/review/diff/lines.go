package diff

import (
	"slices"
	"strings"
)

// Sign says what becomes of a Line.
type Sign string

// The signs.
const (
	Removed Sign = "-"
	Added   Sign = "+"
	// Context is for a line that stays, and says where the next changes are.
	Context Sign = "="
)

// Line is a line in the diff of two texts.
type Line struct {
	Sign Sign
	Text string
}

// Lines returns the lines that only one of two texts has.
func Lines(before, after []string) (lines []Line) {
	for _, d := range Align(before, after) {
		if d.Added {
			lines = append(lines, Line{Added, after[d.Index]})
		} else {
			lines = append(lines, Line{Removed, before[d.Index]})
		}
	}
	return lines
}

// Blocks is Lines for YAML, where Lines would piece an item together from the lines of its neighbours. An item of a list
// comes or goes whole, and the changes inside one follow its first line.
func Blocks(before, after []string) (lines []Line) {
	was := blocksOf(before)
	is := blocksOf(after)
	differences := Align(joined(was), joined(is))
	earlier := earlierForms(was, is, differences)
	edited := map[int]bool{}
	for _, old := range earlier {
		edited[old] = true
	}
	for _, d := range differences {
		switch old, isEdit := earlier[d.Index]; {
		case d.Added && isEdit:
			inside := Blocks(was[old][1:], is[d.Index][1:])
			if first := is[d.Index][0]; isItem(first) && len(inside) > 0 {
				lines = append(lines, Line{Context, first})
			}
			lines = append(lines, inside...)
		case d.Added:
			lines = append(lines, Lines(nil, is[d.Index])...)
		case !edited[d.Index]:
			lines = append(lines, Lines(was[d.Index], nil)...)
		}
	}
	return lines
}

// earlierForms pairs, by their places, each block that comes with one that goes and has the same first line. No pair
// crosses another or a block that stays, since a change of order must show.
func earlierForms(was, is [][]string, differences []Difference) map[int]int {
	// staying counts the blocks before it that both sides have.
	type place struct {
		staying int
		first   string
	}
	going := map[place][]int{}
	earlier := map[int]int{}
	removed := 0
	added := 0
	last := -1
	for _, d := range differences {
		if !d.Added {
			at := place{d.Index - removed, was[d.Index][0]}
			going[at] = append(going[at], d.Index)
			removed++
			continue
		}
		candidates := going[place{d.Index - added, is[d.Index][0]}]
		added++
		if next, _ := slices.BinarySearch(candidates, last+1); next < len(candidates) {
			last = candidates[next]
			earlier[d.Index] = last
		}
	}
	return earlier
}

// blocksOf splits lines into blocks, each a line with those that are nested below it.
func blocksOf(lines []string) (blocks [][]string) {
	for _, line := range lines {
		if last := len(blocks) - 1; last >= 0 && isNested(line, blocks[last][0]) {
			blocks[last] = append(blocks[last], line)
		} else {
			blocks = append(blocks, []string{line})
		}
	}
	return blocks
}

// isNested allows for a list's items, which may be as far left as their key.
func isNested(line, first string) bool {
	switch {
	case strings.TrimSpace(first) == "":
		return false
	case strings.TrimSpace(line) == "":
		return true
	case indentOf(line) == indentOf(first):
		return isItem(line) && !isItem(first) && strings.HasSuffix(first, ":")
	}
	return indentOf(line) > indentOf(first)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isItem(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "- ") }

func joined(blocks [][]string) []string {
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = strings.Join(block, "\n")
	}
	return texts
}
