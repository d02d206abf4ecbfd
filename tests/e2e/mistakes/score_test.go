package mistakes_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

var contestants = []contestant{
	helmchain,
	{title: "helmchain, `view` role", resource: corpus.Helmchain, viewer: true},
	{title: "helmchain, offline", resource: corpus.Helmchain, offline: true},
	{title: "v3 Release", resource: corpus.PeerRelease},
	{title: "v4 Chart", resource: corpus.PeerChart},
}

// An outcome is how a contestant did on a row. A row has only one.
type outcome string

const (
	caught outcome = "caught"
	warned outcome = "warned"
	// replaced is no miss: the contestant plans to delete the object and make it again, so the change may not stop it.
	replaced outcome = "replaced"
	missed   outcome = "missed"
	// refusedTwin is never a catch, since the preview can't tell the mistake from what is sound.
	refusedTwin outcome = "refused the twin"
)

func outcomeOf(ofMistake, ofTwin verdict) outcome {
	onlyForMistake := func(line string) bool { return !slices.Contains(ofTwin.lines(), line) }
	switch {
	case ofTwin.failed():
		return refusedTwin
	case ofMistake.failed():
		return caught
	case ofMistake.replaces && !ofTwin.replaces:
		return replaced
	case slices.ContainsFunc(ofMistake.lines(), onlyForMistake):
		return warned
	}
	return missed
}

// A score has an outcome for the name of each row that was tried.
type score map[string]outcome

func (s score) count(rows []row, wanted outcome) int {
	count := 0
	for _, r := range rows {
		if s[r.name] == wanted {
			count++
		}
	}
	return count
}

// cell gives the number of mistakes caught, and in brackets the other outcomes that are not a miss.
func (s score) cell(rows []row) string {
	var others []string
	for _, other := range []outcome{warned, replaced, refusedTwin} {
		if count := s.count(rows, other); count > 0 {
			others = append(others, fmt.Sprint(count, " ", other))
		}
	}
	if len(others) == 0 {
		return fmt.Sprint(s.count(rows, caught))
	}
	return fmt.Sprintf("%d (%s)", s.count(rows, caught), strings.Join(others, ", "))
}

func TestScore(t *testing.T) {
	if os.Getenv("HELMCHAIN_MISTAKES_SCORE") != "1" {
		t.Skip("`make mistakes` runs this")
	}
	var titles []string
	var scores []score
	for _, c := range contestants {
		t.Run(c.title, func(t *testing.T) {
			scores = append(scores, scoreOf(t, c))
			titles = append(titles, c.title)
		})
	}
	if len(scores) > 0 {
		fmt.Println(scoreTable("Mistakes that stop Helm", row.stopsHelm, titles, scores))
		fmt.Println(scoreTable("Mistakes that Helm deploys", func(r row) bool { return !r.stopsHelm() }, titles, scores))
	}
}

// scoreOf logs the first words on each row, so that a reader can tell whether an error was for the right reason.
func scoreOf(t *testing.T, c contestant) score {
	k := shared.Kube(t)
	verdictsOn := func(v variant) map[string]verdict {
		trials := newTrials(t, k, v)
		byName := map[string]verdict{}
		for tr, verdict := range newProgram(t, k, c, trials).judge(trials) {
			byName[tr.name] = verdict
		}
		return byName
	}
	mistakes, twins := verdictsOn(mistake), verdictsOn(twin)
	s := score{}
	for _, r := range allRows() {
		if ofMistake, tried := mistakes[r.name]; tried {
			s[r.name] = outcomeOf(ofMistake, twins[r.name])
			t.Logf("%s: %s: %.400s", r.name, s[r.name], strings.Join(slices.Concat(twins[r.name].errors, ofMistake.lines()), " "))
		}
	}
	return s
}

// scoreTable counts only the rows that belong in it.
func scoreTable(heading string, belongs func(row) bool, titles []string, scores []score) string {
	var table strings.Builder
	line := func(cells ...string) { table.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	totals := func(name string, rows []row, cell func(score, []row) string) {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !belongs(r) })
		if len(rows) == 0 {
			return
		}
		cells := []string{name, fmt.Sprint(len(rows) - scores[0].count(rows, ""))}
		for _, s := range scores {
			cells = append(cells, cell(s, rows))
		}
		line(cells...)
	}
	line(append([]string{heading, "Rows"}, titles...)...)
	line(slices.Repeat([]string{"---"}, 2+len(titles))...)
	for _, topic := range topics {
		totals(topic.name, topic.rows, score.cell)
	}
	for _, total := range []struct {
		title   string
		outcome outcome
	}{
		{"**Caught by an error**", caught},
		{"Only warned of", warned},
		{"Planned as a replacement", replaced},
		{"Missed", missed},
		{"**Corrected forms refused**", refusedTwin},
	} {
		totals(total.title, allRows(), func(s score, rows []row) string { return fmt.Sprint(s.count(rows, total.outcome)) })
	}
	return table.String()
}
