package render

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

var (
	action  = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	nowCall = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[.$\w]+`)
	apiName = regexp.MustCompile(`["']([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d[a-z0-9]*(?:/[A-Za-z]\w*)?)["']`)
)

// ShiftClock makes `now` give a time that differs in every part, so that a second render shows what depends on it.
// Helm 3's engine takes no functions of ours, so the templates' text is edited.
func (c *Chart) ShiftClock() {
	c.chart = c.chart.Edited(func(ch *engine.Chart) {
		ch.Templates = slices.Clone(ch.Templates)
		for i, file := range ch.Templates {
			if bytes.Contains(file.Data, []byte("now")) {
				ch.Templates[i] = &engine.File{Name: file.Name, Data: action.ReplaceAllFunc(file.Data, shiftNow)}
			}
		}
	})
}

func shiftNow(action []byte) []byte {
	if !bytes.Contains(action, []byte("now")) {
		return action
	}
	return nowCall.ReplaceAllFunc(action, func(word []byte) []byte {
		if string(word) == "now" {
			return []byte(`(now | dateModify "9601h1m1s")`)
		}
		return word
	})
}

// OnlyNotes drops the templates that NOTES.txt is unlikely to need, so that rendering it again is quick.
func (c *Chart) OnlyNotes() {
	c.chart = c.chart.Edited(func(ch *engine.Chart) {
		ch.Templates = slices.DeleteFunc(slices.Clone(ch.Templates), func(file *engine.File) bool {
			return path.Base(file.Name) != "NOTES.txt" && !bytes.Contains(file.Data, []byte("define "))
		})
	})
}

// MentionedAPIs lists the quoted "group/version" and "group/version/Kind" names in the templates:
// the ones that the chart may be testing its capabilities for.
func (c *Chart) MentionedAPIs() []string {
	names := map[string]bool{}
	c.chart.Walk(func(ch *engine.Chart) {
		for _, file := range ch.Templates {
			for _, match := range apiName.FindAllSubmatch(file.Data, -1) {
				names[string(match[1])] = true
			}
		}
	})
	return slices.Sorted(maps.Keys(names))
}
