package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

var buildSuffix = regexp.MustCompile(`\+[\w.-]+`)

// report gives the totals and the exceptions, in Markdown.
func (rs *results) report(versions string) string {
	// A package's build suffix says nothing to a reader.
	return buildSuffix.ReplaceAllString(versions, "") + "\n\n" + rs.totals() + "\n" + rs.lengths() + "\n" + rs.exceptions()
}

// totals counts the charts that pass each check, of those that it applies to. Checks with the same count share a row.
func (rs *results) totals() string {
	names := map[string][]string{}
	var counts []string
	for _, c := range checks {
		passed, made := map[bool]int{}, map[bool]int{}
		for _, s := range rs.subjects {
			ok, applies := rs.of[s].passed[c]
			passed[s.fromOlder] += count(ok)
			made[s.fromOlder] += count(applies)
		}
		text := fmt.Sprintf("%d of %d | %d of %d", passed[false], made[false], passed[true], made[true])
		if names[text] = append(names[text], string(c)); len(names[text]) == 1 {
			counts = append(counts, text)
		}
	}
	table := "| Checks | Charts that pass | Upgrades from older versions |\n|---|---|---|\n"
	for _, text := range counts {
		table += fmt.Sprintf("| %s | %s |\n", strings.Join(names[text], ", "), text)
	}
	return table
}

// details gives the figures that show how much the checks had to look at.
func (rs *results) details() string {
	table := "| | Current version, then a changed value | Older version, then the current one |\n|---|---|---|\n"
	// addRow sums a figure for each kind of subject.
	addRow := func(label string, figure func(*subject, *result) int) {
		sums := map[bool]int{}
		for _, s := range rs.subjects {
			sums[s.fromOlder] += figure(s, rs.of[s])
		}
		table += fmt.Sprintf("| %s | %d | %d |\n", label, sums[false], sums[true])
	}
	addRow("Charts whose changed value reaches no object", func(s *subject, _ *result) int {
		return count(!s.fromOlder && len(s.change.reaches) == 0)
	})
	addRow("Live objects compared", func(_ *subject, r *result) int { return r.compared })
	addRow("Generated fields in them", func(_ *subject, r *result) int { return r.generated })
	addRow("Values that upgrades removed or added: shown", func(_ *subject, r *result) int { return r.told.shown })
	addRow("... masked or generated", func(_ *subject, r *result) int { return r.told.masked })
	addRow("... in CRD schemas, which are summed up", func(_ *subject, r *result) int { return r.told.ofSchemas })
	addRow("... in the JSON alone", func(_ *subject, r *result) int { return r.told.leftOut })
	reasons, warners := map[string]int{}, map[string]int{"references": 0}
	for _, r := range rs.of {
		maps.Copy(reasons, r.left)
		maps.Copy(warners, r.warnings)
	}
	for _, name := range slices.Sorted(maps.Keys(warners)) {
		addRow("Warnings of the check `"+name+"` in *Preview*", func(_ *subject, r *result) int { return r.warnings[name] })
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		addRow("Objects left by destroy: "+reason, func(_ *subject, r *result) int { return r.left[reason] })
	}
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		table += fmt.Sprintf("\nThe test cluster gives %s %s.", name, standIns[name].description)
	}
	return table
}

// lengths compares the previews of upgrades from older versions with the released plugin's.
func (rs *results) lengths() string {
	table := "| Previews of upgrades from older versions | Field by field | Reviewed | Ratio |\n|---|---|---|---|\n"
	addRow := func(label string, figure func(length) int) {
		long, short := 0, 0
		for _, r := range rs.of {
			long, short = long+figure(r.byField), short+figure(r.preview)
		}
		table += fmt.Sprintf("| %s | %d | %d | %.2f |\n", label, long, short, float64(short)/float64(max(long, 1)))
	}
	addRow("Lines", func(l length) int { return l.lines })
	addRow(fmt.Sprintf("Rows of %d columns", terminalWidth), func(l length) int { return l.rows })
	addRow("Bytes", func(l length) int { return l.bytes })
	return table
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (rs *results) exceptions() string {
	table := "| Chart | Exception |\n|---|---|\n"
	var helped []string
	for _, s := range rs.subjects {
		if notes := rs.of[s].exceptions(s); len(notes) > 0 {
			table += fmt.Sprintf("| %s | %s |\n", s, strings.Join(notes, " "))
		}
		if _, ok := standIns[s.Name]; ok && !s.fromOlder {
			helped = append(helped, s.Name)
		}
	}
	if len(helped) > 0 {
		table += fmt.Sprintf("| %s | The test cluster imitates a controller or platform that they need. |\n", strings.Join(helped, ", "))
	}
	return table
}

func (r *result) exceptions(s *subject) (notes []string) {
	for _, c := range checks {
		if r.failed(c) {
			notes = append(notes, "**Fails *"+string(c)+"*.**")
		}
	}
	if _, ended := r.passed[destroys]; !ended && !r.failed(installs) {
		notes = append(notes, "**Its run did not finish.**")
	}
	if refusal := refusalOf(s); refusal.Refused != "" {
		notes = append(notes, refusal.String())
	}
	if r.tooLargeForHelm {
		notes = append(notes, "Helm can't store its record, which is over 1 MiB. The install is compared with `helm install --dry-run=server`, "+
			"and the upgrade with nothing.")
	}
	return notes
}

func (r refusal) String() string {
	text := fmt.Sprintf("The %s is refused. %s", strings.ToLower(string(r.Refused)), r.Why)
	for _, step := range slices.Sorted(maps.Keys(r.Helm)) {
		text += fmt.Sprintf(" On Helm's cluster, %s fails too.", strings.Replace(string(step), "crds/", "`crds/`", 1))
	}
	if r.Deletes != "" {
		text += fmt.Sprintf(" On Helm's cluster, %s deletes %s.", helmUpgrade, r.Deletes)
	}
	if r.Remedy != nil {
		inputs, _ := json.Marshal(r.Remedy) // it was decoded as JSON
		text += " It passes with the inputs `" + string(inputs) + "`."
	}
	return text
}

func versionsUsed(t *testing.T) string {
	h := newHelm(t, "")
	helmVersion, err := h.run(nil, "version", "--template", "{{.Version}}")
	require.NoError(t, err)
	h.tool = tools.Helm4
	helm4Version, err := h.run(nil, "version", "--template", "{{.Version}}")
	require.NoError(t, err)
	pulumiVersion, err := h.workspace.Pulumi(t.Context(), "version")
	require.NoError(t, err)
	bare := func(version string) string { return strings.TrimPrefix(strings.TrimSpace(version), "v") }
	return fmt.Sprintf("On Kubernetes %s, with Pulumi %s and Helm %s and %s:", bare(kubeVersion(t)), bare(pulumiVersion), bare(helmVersion), bare(helm4Version))
}

const (
	reportStart = "<!-- `make conformance TESTFLAGS=-update` writes from here -->\n"
	reportEnd   = "<!-- to here -->\n"
)

func updateDocs(t *testing.T, report string) {
	root, err := tools.Checkout()
	require.NoError(t, err)
	path := filepath.Join(root, "docs", "compatibility.md")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(text), reportStart)
	_, after, found := strings.Cut(rest, reportEnd)
	require.True(t, found, "%s lacks the comments that mark the results", path)
	require.NoError(t, os.WriteFile(path, []byte(before+reportStart+"\n"+report+"\n"+reportEnd+after), 0o644))
}

func TestTheReportNamesWhatFailedOrDidNotFinish(t *testing.T) {
	var group []*subject
	for _, name := range []string{"good", "bad", "cut"} {
		group = append(group, &subject{Chart: corpus.Chart{Name: name}})
	}
	rs := newResults([][]*subject{group, group})
	rs.record(group[0], destroys, true)
	rs.record(group[1], destroys, false)
	rs.record(group[1], destroys, true)

	report := rs.report("")
	assert.Contains(t, report, "| Destroy | 1 of 2 | 0 of 0 |")
	assert.Contains(t, report, "| bad | **Fails *Destroy*.** |")
	assert.Contains(t, report, "| cut | **Its run did not finish.** |")
	assert.NotContains(t, report, "good")
}
