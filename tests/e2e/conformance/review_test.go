package conformance

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// length is that of a preview's messages.
type length struct{ lines, rows, bytes int }

// terminalWidth is where a line takes another row.
const terminalWidth = 160

func lengthOf(o outcome) (l length) {
	for line := range strings.Lines(o.messages) {
		l.lines, l.rows, l.bytes = l.lines+1, l.rows+1+(len(line)-2)/terminalWidth, l.bytes+len(line)
	}
	return l
}

// previewByField previews with the first released plugin, which lists every changed field of every object.
func (g *group) previewByField() map[string]outcome {
	if !slices.ContainsFunc(g.subjects, func(s *subject) bool { return s.fromOlder }) {
		return nil
	}
	require.NoError(g.t, g.stack.UseProvider(tools.Releases[0]))
	defer func() { require.NoError(g.t, g.stack.UseProvider("")) }()
	return g.pulumi("preview")
}

// checkReviews holds what a preview said to what the upgrade then did.
func (g *group) checkReviews(previewed, byField map[string]outcome, documents map[string]stack.Document, before, after map[string][]*unstructured.Unstructured) {
	g.each(trueDiff, func(s *subject) error {
		if s.staysOlder() {
			return errNotChecked
		}
		text := previewed[s.Name].messages
		told, err := foretold(documents[s.Name], text, before[s.Name], after[s.Name])
		g.results.note(s, func(r *result) {
			if r.told = told; s.fromOlder {
				r.preview, r.byField = lengthOf(previewed[s.Name]), lengthOf(byField[s.Name])
			}
		})
		return err
	})
}

// tally counts the facts that an upgrade changed, by how the terminal tells of them.
type tally struct{ shown, masked, ofSchemas, leftOut int }

// foretold checks a document and its text against the live objects before and after an update.
func foretold(document stack.Document, text string, before, after []*unstructured.Unstructured) (t tally, err error) {
	index := func(objects []*unstructured.Unstructured) map[string]facts {
		all := map[string]facts{}
		for _, o := range objects {
			if o.GetAnnotations()[hookAnnotation] == "" && !expires(o.Object) {
				all[describe(o)] = factsOf(o)
			}
		}
		return all
	}
	was, is, steps := index(before), index(after), map[string]stack.Step{}
	for _, step := range document.Steps {
		if step.Hook == "" {
			steps[step.Object.String()] = step
		}
	}
	var faults []error
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))))) {
		step := steps[name]
		switch {
		case was[name] == nil && (step.Action != "create" || !listed(text, "+").Has(name)):
			faults = append(faults, fmt.Errorf("%s was created unannounced", name))
		case is[name] == nil && (step.Action != "delete" || !listed(text, "-").Has(name)):
			faults = append(faults, fmt.Errorf("%s was deleted unannounced", name))
		case was[name] != nil && is[name] != nil:
			for _, fault := range t.compare(step, text, was[name], is[name]) {
				faults = append(faults, fmt.Errorf("%s: %s", name, fault))
			}
		}
	}
	return t, errors.Join(faults[:min(len(faults), 10)]...)
}

var mask = regexp.MustCompile(`\[secret\]|^\((generated|hidden)\)$`)

func (t *tally) compare(step stack.Step, text string, was, is facts) (faults []string) {
	gone, come := facts{}, facts{}
	for _, e := range step.Edits {
		addFacts(gone, e.Path, []any{e.Old, e.Removed})
		addFacts(come, e.Path, []any{e.New, e.Added})
	}
	for _, side := range []struct {
		verb                      string
		told, untold, real, other facts
	}{{"lost", gone, come, was, is}, {"gained", come, gone, is, was}} {
		for f := range side.told {
			if side.told[f] > side.untold[f] && side.real[f] <= side.other[f] && !mask.MatchString(f.value) && f.path != "rules" {
				faults = append(faults, fmt.Sprintf("is said to have %s %.200v, and has not", side.verb, f))
			}
		}
		for f := range side.real {
			switch isTold := side.told[f] > 0 || tellsRight(side.told, f); {
			case side.real[f] <= side.other[f], allows(side.other, f):
			case isTold && strings.Contains(f.path, ".openAPIV3Schema"):
				t.ofSchemas++
			case isTold && shows(text, f):
				t.shown++
			case isTold && namesPlace(text, f):
				t.leftOut++
			case isMasked(side.told, f):
				t.masked++
			default:
				faults = append(faults, fmt.Sprintf("%s %.200v unannounced", side.verb, f))
			}
		}
	}
	return faults
}

// namesPlace reports a text that has the field of a value, or the list or map around it. A default is left out like that,
// and so is a part of a long value.
func namesPlace(text string, f fact) bool {
	steps, text := strings.Split(f.path, "."), item.ReplaceAllString(text, "")
	for ; len(steps) > 0; steps = steps[:len(steps)-1] {
		if strings.Contains(text, strings.Join(steps, ".")+":") {
			return true
		}
	}
	return false
}

func isMasked(told facts, f fact) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(told)), func(other fact) bool { return other.path == f.path && mask.MatchString(other.value) })
}

// tellsRight reports a right that one of the sentences about rules has.
func tellsRight(told facts, right fact) bool {
	verb, resource, _ := strings.Cut(right.value, " ")
	return right.path == "rules" && slices.ContainsFunc(slices.Collect(maps.Keys(told)), func(sentence fact) bool {
		verbs, resources, _ := strings.Cut(sentence.value, " on ")
		return sentence.path == "rules" && slices.Contains(strings.Split(verbs, ","), verb) && strings.Contains(resources, resource)
	})
}

var hash = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// shows reports a value that the text has. Of a right it must have the resource, and of an image the tag.
func shows(text string, f fact) bool {
	value := f.value
	if number, err := strconv.ParseFloat(value, 64); err == nil && strings.Contains(value, "e+") {
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	if f.path == "rules" || strings.HasSuffix(f.path, ".image") {
		value = value[strings.LastIndexAny(value, " :")+1:]
	}
	if hash.MatchString(value) {
		value = value[:12]
	}
	// A line of YAML may be shown as a field.
	if _, field, isField := strings.Cut(value, ": "); isField && strings.Contains(text, strings.Trim(field, `"'`)) {
		return true
	}
	value = strings.Trim(value, " -:")
	return strings.Contains(text, value) || strings.Contains(text, strings.Trim(strconv.Quote(value), `"`))
}

func TestAPreviewMustTellEachChangeAndNoOther(t *testing.T) {
	objects := func(colour string) []*unstructured.Unstructured {
		return []*unstructured.Unstructured{{Object: map[string]any{
			"kind": "ConfigMap", "metadata": map[string]any{"name": "c"}, "data": map[string]any{"colour": colour},
		}}}
	}
	check := func(text string, after []*unstructured.Unstructured, edits ...stack.Edit) error {
		step := stack.Step{Action: "update", Object: stack.Ref{Kind: "ConfigMap", Name: "c"}, Edits: edits}
		_, err := foretold(stack.Document{Steps: []stack.Step{step}}, text, objects("red"), after)
		return err
	}
	edit := stack.Edit{Path: "data.colour", Old: "red", New: "blue"}
	assert.NoError(t, check("red => blue", objects("blue"), edit))
	assert.ErrorContains(t, check("red => blue", objects("blue")), "unannounced")
	assert.ErrorContains(t, check("nothing", objects("blue"), edit), "unannounced")
	assert.ErrorContains(t, check("red => blue", objects("red"), edit), "has not")
	assert.ErrorContains(t, check("red => blue", nil, edit), "deleted unannounced")
}
