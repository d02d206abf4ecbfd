// Package mistakes_test holds a table of ordinary mistakes, each with a sound twin. It shows what Helm makes of each
// mistake and that a preview foresees it, and that its twin passes both.
package mistakes_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// The checks, as the end of a finding's line names them.
const (
	validation      = "validation"
	immutable       = "immutable"
	duplicates      = "duplicates"
	apis            = "apis"
	plan            = "plan"
	podSecurity     = "podSecurity"
	admissionPolicy = "admissionPolicy"
	limitRange      = "limitRange"
	quota           = "quota"
	references      = "references"
	scheduling      = "scheduling"
	images          = "images"
	rights          = "rights"
	values          = "values"
)

// A row is a mistake and its twin. In its texts, <<a|b>> reads a in the mistake and b in the twin, and $NS is a namespace
// that nothing else uses. $IMAGE is a repository with the one tag 1.0.
// <<a|b|c>> in the chart or its values makes an upgrade: the version that reads c is installed first.
type row struct {
	name string
	// Either a check must report the mistake, or the review must give a risk of this kind.
	check, risk string
	// says is a part of what they say. The default is sample, which the name of the object at fault contains.
	says string

	// chart is the chart's manifests, and its other files by inFile.
	chart string
	// values are the user's, as entries of a YAML map on one line.
	values string
	// inputs are more of the Chart's, and provider is the provider's, in the same form. Only helmchain gets them.
	inputs, provider string

	// live is in the cluster beforehand, and dependency is a chart that is not installed yet at the preview.
	live, dependency string
	// terminating names a namespace of live that is then deleted.
	terminating string
	// deployer is the RBAC rules that the deployer has beyond Helm's records and the lock. Without any, an administrator deploys.
	deployer string
	// since is the oldest version of Kubernetes that the row holds for.
	since string

	// refusal is a part of Helm's error. If Helm only waits in vain, event is a part of the event that says why.
	refusal, event string
	// harm is for a mistake that Helm deploys without complaint, at least with no kubelet. It says what goes wrong then.
	harm string
}

type topic struct {
	name string
	rows []row
}

var topics = []topic{
	{"Workloads", workloadRows},
	{"Other built-in kinds", builtInRows},
	{"Upgrades", upgradeRows},
	{"Custom resources", customRows},
	{"Hooks", hookRows},
	{"Pod Security", podSecurityRows},
	{"Admission policies", policyRows},
	{"Policies on what the server fills in", filledRows},
	{"LimitRange", limitRangeRows},
	{"ResourceQuota", quotaRows},
	{"Webhooks on pods", podWebhookRows},
	{"References", referenceRows},
	{"Scheduling", schedulingRows},
	{"Images", imageRows},
	{"Rights", rightsRows},
	{"Risks", riskRows},
	{"Values", valuesRows},
}

func allRows() []row {
	var rows []row
	for _, topic := range topics {
		rows = append(rows, topic.rows...)
	}
	return rows
}

// A variant is a position in <<a|b|c>>.
type variant int

const (
	mistake variant = iota
	twin
	installed
)

func (v variant) String() string { return [...]string{"mistake", "twin", "installed"}[v] }

var choice = regexp.MustCompile(`(?s)<<(.*?)>>`)

// of resolves the choices in a text. Where a choice has no third part, the installed version reads as the twin.
func (v variant) of(text string) string {
	return choice.ReplaceAllStringFunc(text, func(match string) string {
		parts := strings.Split(choice.FindStringSubmatch(match)[1], "|")
		return parts[min(int(v), len(parts)-1)]
	})
}

func (r row) isUpgrade() bool { return installed.of(r.chart+r.values) != twin.of(r.chart+r.values) }

func (r row) stopsHelm() bool { return r.harm == "" }

// onlyWarns reports a mistake that fails no update, or that something may yet cure which a preview can't see.
func (r row) onlyWarns() bool {
	return !r.stopsHelm() || r.check == references || r.check == scheduling
}

func (r row) subject() string { return cmp.Or(r.says, sample) }

func (r row) holdsOn(k *cluster.Kube) bool { return r.since == "" || !k.OlderThan(r.since) }

func TestRowsAreWellFormed(t *testing.T) {
	names := map[string]bool{}
	for _, r := range allRows() {
		assert.False(t, names[r.name], "two rows are named %q", r.name)
		names[r.name] = true
		assert.Len(t, given(r.refusal, r.event, r.harm), 1, "%q needs a refusal, an event or a harm", r.name)
		assert.Len(t, given(r.check, r.risk), 1, "%q needs a check or a risk", r.name)
		assert.Contains(t, r.chart, sample, r.name)
	}
}

func given(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
