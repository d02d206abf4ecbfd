package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEditsDifferOnlyByWhatThePostRendererDoes(t *testing.T) {
	t.Parallel()
	named := func(name, data string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}\n", name, data)
	}
	app := func(data string) string { return named("app", data) }
	run := func(in string, out ...string) Passage { return Passage{In: in, Out: strings.Join(out, "")} }
	plain := app("a: x")
	for name, c := range map[string]struct {
		applied, now, again Passage
		differ              bool
	}{
		"the same edit":          {applied: run(plain, app("a: p")), now: run(plain, app("a: p"))},
		"another spelling":       {applied: run(plain, app("a: p")), now: run(plain, "# note\n", app(`"a": "p"`))},
		"another value":          {applied: run(plain, app("a: p")), now: run(plain, app("a: q")), differ: true},
		"a first edit":           {applied: run(plain, plain), now: run(plain, app("a: q")), differ: true},
		"an edit less":           {applied: run(plain, app("a: p")), now: run(plain, plain), differ: true},
		"a field removed":        {applied: run(app("a: x, b: x"), app("a: x, b: x")), now: run(app("a: x, b: x"), plain), differ: true},
		"a list reordered":       {applied: run(app("a: [{name: p}, {name: q}]"), app("a: [{name: p}, {name: q}]")), now: run(app("a: [{name: p}, {name: q}]"), app("a: [{name: q}, {name: p}]")), differ: true},
		"an object removed":      {applied: run(plain, plain), now: run(plain, "# none"), differ: true},
		"an object made":         {applied: run(plain, plain), now: run(plain, plain, named("new", "")), differ: true},
		"an object made no more": {applied: run(plain, plain, named("new", "")), now: run(plain, plain), differ: true},
		"a made object edited":   {applied: run(plain, plain, named("new", "a: p")), now: run(plain, plain, named("new", "a: q")), differ: true},
		"another new name":       {applied: run(plain, named("p", "a: x")), now: run(plain, named("q", "a: x")), differ: true},

		"a looked-up value":      {applied: run(app("l: one"), app("l: one, a: p")), now: run(app("l: two"), app("l: two, a: p"))},
		"an edit beside it":      {applied: run(app("l: one"), app("l: one, a: p")), now: run(app("l: two"), app("l: two, a: q")), differ: true},
		"in a renamed object":    {applied: run(app("l: one"), named("p", "l: one")), now: run(app("l: two"), named("p", "l: two"))},
		"another object to edit": {applied: run(plain, app("a: p")), now: run(plain+named("more", ""), app("a: p"), named("more", "a: p"))},
		"an object less to edit": {applied: run(plain+named("more", ""), app("a: p"), named("more", "a: p")), now: run(plain, app("a: p"))},

		"in a looked-up text":     {applied: run(app("a: one-x"), app("a: one-p")), now: run(app("a: two-x"), app("a: two-p"))},
		"in a random text":        {applied: run(app("a: r1-x"), app("a: r1-p")), now: run(app("a: r2-x"), app("a: r2-q")), again: run(app("a: r3-x"), app("a: r3-q")), differ: true},
		"instead of a random one": {applied: run(app("a: r1"), app("a: p")), now: run(app("a: r2"), app("a: p")), again: run(app("a: r3"), app("a: p"))},
		"another word taken out":  {applied: run(app("a: x-z"), app("a: x")), now: run(app("a: x-z"), app("a: z")), differ: true},

		"a random edit":     {applied: run(plain, app("a: r1")), now: run(plain, app("a: r2")), again: run(plain, app("a: r3"))},
		"a steady one too":  {applied: run(plain, app("a: r1, b: p")), now: run(plain, app("a: r2, b: q")), again: run(plain, app("a: r3, b: q")), differ: true},
		"a random new name": {applied: run(plain, plain, named("r1", "")), now: run(plain, plain, named("r2", "")), again: run(plain, plain, named("r3", ""))},

		"in an object with a random name": {applied: run(named("r1", ""), named("r1", "a: p")), now: run(named("r2", ""), named("r2", "a: p")), again: run(named("r3", ""), named("r3", "a: p"))},
		"another edit there":              {applied: run(named("r1", ""), named("r1", "a: p")), now: run(named("r2", ""), named("r2", "a: q")), again: run(named("r3", ""), named("r3", "a: q")), differ: true},
	} {
		if c.again == (Passage{}) {
			c.again = c.now
		}
		assert.Equal(t, c.differ, c.now.Edits().Differ(c.applied.Edits(), c.again.Edits()), name)
	}
}
