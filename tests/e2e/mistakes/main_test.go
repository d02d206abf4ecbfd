// Package mistakes_test holds a table of ordinary mistakes that stop a deployment, each with a sound twin. It shows that
// each mistake stops Helm and is foreseen by a preview, and that its twin does neither.
package mistakes_test

import (
	"regexp"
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
	rights          = "rights"
)

// A row is a mistake and its twin. In its texts, <<a|b>> reads a in the mistake and b in the twin, and $NS is a namespace
// that nothing else uses. A chart with <<a|b|c>> is an upgrade: the version that reads c is installed first.
type row struct {
	name string
	// check is the one that must report the mistake.
	check string
	// chart is the chart's manifests. The name of the object at fault contains sample.
	chart string

	// live is in the cluster beforehand, and dependency is a chart that is not installed yet at the preview.
	live, dependency string
	// deployer is the RBAC rules that the deployer has beyond Helm's records and the lock. Without any, an administrator deploys.
	deployer string
	// since is the oldest version of Kubernetes that the row holds for.
	since string

	// refusal is a part of Helm's error. If Helm only waits in vain, event is a part of the event that says why.
	refusal, event string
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
	{"LimitRange", limitRangeRows},
	{"ResourceQuota", quotaRows},
	{"Webhooks on pods", podWebhookRows},
	{"References", referenceRows},
	{"Rights", rightsRows},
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

func (r row) isUpgrade() bool { return installed.of(r.chart) != twin.of(r.chart) }

func (r row) holdsOn(k *cluster.Kube) bool { return r.since == "" || !k.OlderThan(r.since) }

func TestRowsAreWellFormed(t *testing.T) {
	names := map[string]bool{}
	for _, r := range allRows() {
		assert.False(t, names[r.name], "two rows are named %q", r.name)
		names[r.name] = true
		assert.True(t, (r.refusal == "") != (r.event == ""), "%q needs either a refusal or an event", r.name)
		assert.Contains(t, r.chart, sample, r.name)
	}
}
