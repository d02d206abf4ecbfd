package main

import "slices"

// The steps of a trial, as -steps names them.
const (
	preview   = "preview"
	cached    = "cached"
	up        = "up"
	unchanged = "unchanged"
	changed   = "changed"
	upgrade   = "upgrade"
	refresh   = "refresh"
	destroy   = "destroy"
	// generate is a step of a typed chart alone, which -steps doesn't name.
	generate = "generate"
)

var (
	allSteps   = []string{preview, cached, up, unchanged, changed, upgrade, refresh, destroy}
	stepTitles = map[string]string{
		preview: "first preview", cached: "first preview, cached", up: "install", unchanged: "unchanged preview",
		changed: "changed preview", upgrade: "upgrade", refresh: "refresh", destroy: "destroy", generate: "package add",
	}
)

// withEarlier puts steps in order, and adds those that they can't do without.
func withEarlier(steps []string) []string {
	needed := slices.Clone(steps)
	for _, step := range steps {
		if step == cached {
			needed = append(needed, preview)
		} else if step != preview {
			needed = append(needed, up)
		}
	}
	return slices.DeleteFunc(slices.Clone(allSteps), func(step string) bool { return !slices.Contains(needed, step) })
}
