package parity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// improvement is a place where we differ from Helm on purpose. It returns the value that we leave there, nil for none.
type improvement struct {
	// name starts its row in docs/details.md.
	name  string
	value func(q *sequence, at place) (value any, applies bool)
}

var improvements = []improvement{
	{"A field that the chart didn't change", func(q *sequence, at place) (any, bool) {
		subject := q.subjects[at.subject]
		helms := q.helms.Get(subject.kind, subject.name)
		losesAutoscaler := at.path == "spec/replicas" && q.before[q.autoscaler()] != "" && q.chart[q.autoscaler()] == ""
		if helms == nil || q.chart[at] == "" || q.before[at] == "" || q.before[place{at.subject, ""}] == "" || losesAutoscaler {
			return nil, false
		}
		return q.withControllers(at, decode(q.chart[at]), decode(q.before[at]), lookup(helms.Object, at.path)), true
	}},
	{"A placeholder", func(q *sequence, at place) (any, bool) { return q.was(at), q.hasFilledPlaceholder(at) }},
	{"`replicas`", func(q *sequence, at place) (any, bool) {
		return q.was(at), at.path == "spec/replicas" && q.chart[at] == "" && q.chart[q.autoscaler()] != "" && q.found[at.subject] != nil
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
	// An empty list is a statement, which a person's items contradict.
	contradicted := q.chart[at] == "[]" && q.owns("kubectl-edit", at)
	return slices.Contains(blank, q.chart[at]) && slices.Contains(append(blank, "", null), q.before[at]) && q.was(at) != nil && !contradicted
}

// owns reports whether a field manager had a value, a part of it, or the whole that it is part of, just before the upgrade.
func (q *sequence) owns(manager string, at place) bool {
	found := q.found[at.subject]
	return found != nil && slices.ContainsFunc(found.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		fields, live := decode(string(entry.FieldsV1.GetRawBytes())).(map[string]any), any(found.Object)
		for step := range strings.SplitSeq(at.path, "/") {
			live = lookup(live, step)
			key := "f:" + step
			for candidate := range fields {
				if text, isItem := strings.CutPrefix(candidate, "k:"); isItem && hasAll(live, decode(text)) {
					key = candidate
				}
			}
			if fields, _ = fields[key].(map[string]any); step == "selector" || step == "nodeSelector" {
				// These maps are owned whole.
				break
			}
		}
		return entry.Manager == manager && fields != nil
	})
}

func hasAll(item, fields any) bool {
	for name, value := range fields.(map[string]any) {
		if lookup(item, name) != value {
			return false
		}
	}
	return true
}

// withControllers returns Helm's value with the parts that the chart has not changed as the operator had them.
func (q *sequence) withControllers(at place, chart, before, helms any) any {
	isChoice := strings.HasSuffix(at.path, "strategy") || strings.HasSuffix(at.path, "volumes/name=v")
	isOperators := q.owns("operator", at) && !q.owns("kubectl-edit", at)
	fields, isMap := chart.(map[string]any)
	switch unchanged := chart != nil && assert.ObjectsAreEqual(chart, before); {
	case unchanged && isOperators && (!isMap || isChoice):
		return q.was(at)
	case isChoice && !unchanged:
		return helms
	}
	for name, value := range fields {
		inner := q.withControllers(place{at.subject, at.path + "/" + name}, value, lookup(before, name), lookup(helms, name))
		helms = assign(helms, name, inner, inner != nil)
	}
	return helms
}

func (q *sequence) autoscaler() place {
	return place{slices.IndexFunc(q.subjects, func(s subject) bool { return s.kind == "HorizontalPodAutoscaler" }), ""}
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
	page, err := os.ReadFile(filepath.Join(checkout, "docs", "details.md"))
	require.NoError(t, err)
	for _, better := range improvements {
		assert.Contains(t, string(page), "\n| "+better.name)
	}
}
