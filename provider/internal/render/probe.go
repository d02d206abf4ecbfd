package render

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
)

var (
	action  = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	nowCall = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[.$\w]+`)
	apiName = regexp.MustCompile(`["']([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d[a-z0-9]*(?:/[A-Za-z]\w*)?)["']`)
)

// ShiftClock makes `now` give a time that differs in every part, so that a second render shows what depends on it.
// Helm's engine takes no functions of ours, so the templates' text is edited.
func (c *Chart) ShiftClock() {
	walk(c.chart, func(ch *chart.Chart) {
		ch.Templates = slices.Clone(ch.Templates)
		for i, file := range ch.Templates {
			if bytes.Contains(file.Data, []byte("now")) {
				ch.Templates[i] = &chart.File{Name: file.Name, Data: action.ReplaceAllFunc(file.Data, shiftNow)}
			}
		}
	})
}

func shiftNow(action []byte) []byte {
	return nowCall.ReplaceAllFunc(action, func(word []byte) []byte {
		if string(word) == "now" {
			return []byte(`(now | dateModify "9601h1m1s")`)
		}
		return word
	})
}

// OnlyNotes drops the templates that NOTES.txt is unlikely to need, so that rendering it again is quick.
func (c *Chart) OnlyNotes() {
	walk(c.chart, func(ch *chart.Chart) {
		ch.Templates = slices.DeleteFunc(slices.Clone(ch.Templates), func(file *chart.File) bool {
			return path.Base(file.Name) != "NOTES.txt" && !bytes.Contains(file.Data, []byte("define "))
		})
	})
}

// MentionedAPIs lists the quoted "group/version" and "group/version/Kind" names in the templates:
// the ones that the chart may be testing its capabilities for.
func (c *Chart) MentionedAPIs() []string {
	names := map[string]bool{}
	walk(c.chart, func(ch *chart.Chart) {
		for _, file := range ch.Templates {
			for _, match := range apiName.FindAllSubmatch(file.Data, -1) {
				names[string(match[1])] = true
			}
		}
	})
	return slices.Sorted(maps.Keys(names))
}

func walk(ch *chart.Chart, visit func(*chart.Chart)) {
	visit(ch)
	for _, sub := range ch.Dependencies() {
		walk(sub, visit)
	}
}
