package generated

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func values(pairs ...string) Values {
	all := Values{}
	for i := 0; i < len(pairs); i += 2 {
		all[Entry{Name: pairs[i]}] = pairs[i+1]
	}
	return all
}

func TestARandomTextIsRecoveredFromWhatIsStored(t *testing.T) {
	t.Parallel()
	const one, two = "Fresh1AbCdEf", "Fresh2GhIjKl"
	const old, older = "Stored1MnOpQ", "Stored2RsTuV"
	for name, c := range map[string]struct {
		fresh, stored Values
		want          map[int]string
	}{
		"a whole value":           {values("a", one), values("a", "by hand: any length"), map[int]string{0: "by hand: any length"}},
		"encoded twice":           {values("a", encode(one)), values("a", encode(old)), map[int]string{0: old}},
		"in lower case":           {values("a", strings.ToLower(one)), values("a", "abc"), map[int]string{0: "abc"}},
		"a new key":               {values("a", one, "b", two), values("a", old), map[int]string{0: old}},
		"left empty by the chart": {values("a", one, "url", "u:"+one+"@h"), values("a", old, "url", ""), map[int]string{0: old}},
		"the whole one wins":      {values("a", one, "url", "u:"+one+"@h"), values("a", older, "url", "u:"+old+"@h"), map[int]string{0: older}},
		"in a changed URL":        {values("a", "pg://ann:"+one+"@new/db"), values("a", "pg://bo:"+old+"@old.example:5432/db"), map[int]string{0: old}},
		"of another length":       {values("a", "x: 1\npw: "+one+"\n"), values("a", "x: 2\npw: short\n"), map[int]string{0: "short"}},
		"two on a line":           {values("a", "ann:"+one+",bo:"+two), values("a", "ann:"+old+",bo:"+older), map[int]string{0: old, 1: older}},
		"reordered": {
			values("a", "db:\n  pw: "+one+"\ncache:\n  pw: "+two), values("a", "cache:\n  pw: "+older+"\ndb:\n  pw: "+old), map[int]string{0: old, 1: older},
		},
		"new to a file": {
			values("a", "host: new\ntoken: "+one+"\npw: "+two), values("a", "host: old.host.org\npw: "+old), map[int]string{1: old},
		},
		"beside a fixed one": {values("a", "pw: changeme\npw: "+one), values("a", "pw: changeme"), map[int]string{}},
	} {
		assert.Equal(t, c.want, Recover(Find([]string{one, two}, c.fresh), c.fresh, Stored{c.stored, c.stored}), name)
	}
}

func TestAnEditInTheClusterWinsInWhicheverCopyItIs(t *testing.T) {
	t.Parallel()
	fresh, recorded := values("a", "fresh", "b", "fresh"), values("a", "old", "b", "old")
	for name, c := range map[string]struct {
		live Values
		want map[int]string
	}{
		"deleted": {nil, map[int]string{0: "old"}},
		"set":     {values("a", "old", "b", "mine"), map[int]string{0: "mine"}},
		"emptied": {values("a", "old", "b", ""), map[int]string{}},
	} {
		assert.Equal(t, c.want, Recover(Find([]string{"fresh"}, fresh), fresh, Stored{recorded, c.live}), name)
	}
}

func TestAShortRandomTextCountsOnlyAsAWholeValue(t *testing.T) {
	t.Parallel()
	assert.Empty(t, Find([]string{"7", ""}, values("port", "8078", "empty", "")))
	assert.Len(t, Find([]string{"7"}, values("digit", "7")), 1)
}

func TestOnlyWhatFollowsFromRandomTextsAloneIsDerived(t *testing.T) {
	t.Parallel()
	fresh := values("hash", "aa+bb/cc==", "file", "host: a\nkey: 0123abcd\nsalted: $2a$AAAAAAAAAA", "fixed", "the same")
	others := values("hash", "dd+ee/ff==", "file", "host: a\nkey: 4567efab\nsalted: $2a$BBBBBBBBBB", "fixed", "the same")
	same := values("hash", "aa+bb/cc==", "file", "host: a\nkey: 0123abcd\nsalted: $2a$CCCCCCCCCC", "fixed", "the same")
	derived := Derived(fresh, others, same)
	assert.Equal(t, []string{"0123abcd", "aa+bb/cc=="}, derived)

	stored := values("file", "host: b\nkey: 99999999\nsalted: $2a$DDDDDDDDDD")
	replacer := strings.NewReplacer(Replacements(derived, Recover(Find(derived, fresh), fresh, Stored{Recorded: stored}), fresh)...)
	assert.Equal(t, "env: 99999999 "+encode("host: a\nkey: 99999999\nsalted: $2a$AAAAAAAAAA"), replacer.Replace("env: 0123abcd "+encode(fresh[Entry{Name: "file"}])))
}
