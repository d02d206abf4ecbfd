package parity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// improvement is a place where we differ from Helm on purpose. It returns the value that we leave there, nil for none.
type improvement struct {
	// name starts its row in docs/lifecycle.md.
	name  string
	value func(q *sequence, at place) (value any, applies bool)
}

var improvements = []improvement{
	{"A placeholder", func(q *sequence, at place) (any, bool) { return q.was(at), q.hasFilledPlaceholder(at) }},
	{"`replicas`", func(q *sequence, at place) (any, bool) {
		scaler := slices.IndexFunc(q.subjects, func(s subject) bool { return s.kind == "HorizontalPodAutoscaler" })
		return q.was(at), at.path == "spec/replicas" && q.chart[at] == "" && q.chart[place{scaler, ""}] != "" && q.found[at.subject] != nil
	}},
	{"A list with repeated keys", func(q *sequence, at place) (any, bool) {
		return lookup(q.manifest(at.subject), at.path), q.subjects[at.subject].name == "repeats"
	}},
	{"A `null`", func(q *sequence, at place) (any, bool) {
		if strings.HasPrefix(at.path, "data/") {
			return q.was(at), q.chart[at] == null && q.before[at] == null && q.found[at.subject] != nil
		}
		return nil, q.chart[at] == null
	}},
	{"The data of a ConfigMap or a Secret", func(q *sequence, at place) (any, bool) {
		return q.was(at), strings.HasPrefix(at.path, "data/") && q.chart[at] == "" && q.before[at] == ""
	}},
	{"A custom resource", func(q *sequence, at place) (any, bool) {
		unchanged := q.chart[at] != "" && q.chart[at] == q.before[at] && !q.hasFilledPlaceholder(at)
		return lookup(q.manifest(at.subject), at.path), q.subjects[at.subject].name == "widget" && unchanged && (q.was(at) == nil || q.editors[at] != "operator")
	}},
	{"`serviceAccountName`", func(q *sequence, at place) (any, bool) {
		return nil, strings.HasSuffix(at.path, "/serviceAccountName") && q.chart[at] == ""
	}},
}

// was returns the live value from just before the upgrade.
func (q *sequence) was(at place) any {
	if q.found[at.subject] == nil {
		return nil
	}
	return lookup(q.found[at.subject].Object, at.path)
}

func (q *sequence) hasFilledPlaceholder(at place) bool {
	blank := []string{`""`, "[]"}
	return slices.Contains(blank, q.chart[at]) && slices.Contains(append(blank, "", null), q.before[at]) && q.was(at) != nil
}

func (q *sequence) improve(helms *unstructured.Unstructured, at place) {
	for _, better := range improvements {
		value, applies := better.value(q, at)
		if !applies || assert.ObjectsAreEqual(value, lookup(helms.Object, at.path)) {
			continue
		}
		q.t.Logf("better: %s", better.name)
		helms.Object = assign(helms.Object, at.path, value, value != nil).(map[string]any)
		if name, ok := strings.CutSuffix(at.path, "serviceAccountName"); ok {
			helms.Object = assign(helms.Object, name+"serviceAccount", nil, false).(map[string]any)
		}
	}
}

func TestEachDifferenceFromHelmIsInTheDocs(t *testing.T) {
	t.Parallel()
	checkout, err := tools.Checkout()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "lifecycle.md"))
	require.NoError(t, err)
	for _, better := range improvements {
		assert.Contains(t, string(page), "\n| "+better.name)
	}
}
