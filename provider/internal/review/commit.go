package review

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// Commit is the git commit that a chart or a sub-chart comes from.
type Commit struct {
	Chart  string `json:"chart"`
	Commit string `json:"commit"`
	// Previous is the one that is deployed now.
	Previous string `json:"previous,omitempty"`
}

// CommitLines has a line for each commit, with the charts that come from it.
func (r *Release) CommitLines() (lines []string) {
	var charts grouping[string]
	for _, c := range r.Commits {
		text := log.ShortCommit(c.Commit)
		if c.Previous != "" && c.Previous != c.Commit {
			text = log.ShortCommit(c.Previous) + " → " + text
		}
		charts.add(text, c.Chart)
	}
	for _, text := range charts.texts {
		lines = append(lines, textfile.OneLine("commit "+text+" ("+log.Some(charts.members[text], 5)+")"))
	}
	return lines
}
