package conformance

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

//go:embed testdata/refusals.yaml
var refusalsFile []byte

// A refusal is a step that must fail for a chart. testdata/refusals.yaml describes the fields.
type refusal struct {
	Chart   string
	Refused check
	Message string
	Helm    map[step]string
	Deletes string
	Remedy  map[string]any
	Why     string
}

var refusals = sync.OnceValue(func() (all []refusal) {
	if err := yaml.UnmarshalStrict(refusalsFile, &all); err != nil {
		panic(err)
	}
	return all
})

// refusalOf returns the zero value for a subject of which nothing is refused.
func refusalOf(s *subject) refusal {
	for _, r := range refusals() {
		if r.Chart == s.Name && s.fromOlder == (r.Refused == upgrades && r.Deletes == "") {
			return r
		}
	}
	return refusal{}
}

// staysOlder reports whether a subject's upgrade is refused for good.
func (s *subject) staysOlder() bool {
	r := refusalOf(s)
	return r.Refused == upgrades && r.Remedy == nil
}

// refusedWith returns an error unless the command failed on the chart, with the message.
func (o outcome) refusedWith(message string) error {
	if len(o.faults) == 0 {
		return fmt.Errorf("it should be refused with %q, and the operation was %q", message, o.op)
	}
	if err := errors.Join(o.faults...); !strings.Contains(err.Error(), message) {
		return fmt.Errorf("it should be refused with %q, and not with: %w", message, err)
	}
	return nil
}

// refusedOnly returns an error unless exactly the expected steps failed, each with its message.
func (r *reference) refusedOnly(expected map[step]string) error {
	var faults []error
	for _, step := range []step{helmInstall, replaceCRDs, helmUpgrade, helmUninstall} {
		switch got, message := r.Refused[step], expected[step]; {
		case message == "" && got != "":
			faults = append(faults, fmt.Errorf("%s failed: %s", step, got))
		case !strings.Contains(got, message):
			faults = append(faults, fmt.Errorf("%s should fail with %q, and gave %q", step, message, got))
		}
	}
	return errors.Join(faults...)
}

// deleted returns an error unless Helm installed an object, given as "Kind name", and its upgrade deleted it.
func (r *reference) deleted(name string) error {
	named := func(o *unstructured.Unstructured) bool { return o.GetKind()+" "+o.GetName() == name }
	installed := slices.ContainsFunc(documentsOf(r.Installed.Manifest), func(d document) bool { return named(d.object()) })
	if name != "" && (!installed || slices.ContainsFunc(r.Live, named)) {
		return fmt.Errorf("%s should delete %s", helmUpgrade, name)
	}
	return nil
}

func TestALossMustHappenWithHelm(t *testing.T) {
	const manifest = "kind: Secret\nmetadata: {name: db}\n"
	lost := &reference{Installed: record{Manifest: manifest}}
	assert.NoError(t, lost.deleted("Secret db"))
	assert.Error(t, lost.deleted("Secret other"))
	lost.Live = append(lost.Live, documentsOf(manifest)[0].object())
	assert.Error(t, lost.deleted("Secret db"))
}

func TestARefusalMustHappenAndForItsReason(t *testing.T) {
	assert.NoError(t, outcome{faults: []error{errors.New("it is immutable")}}.refusedWith("immutable"))
	assert.Error(t, outcome{faults: []error{errors.New("timed out")}}.refusedWith("immutable"))
	assert.Error(t, outcome{op: "update", messages: "warning: immutable"}.refusedWith("immutable"))

	failed := &reference{Refused: map[step]string{helmUpgrade: "it is immutable"}}
	assert.NoError(t, failed.refusedOnly(map[step]string{helmUpgrade: "immutable"}))
	assert.Error(t, failed.refusedOnly(map[step]string{helmUpgrade: "too long"}))
	assert.Error(t, failed.refusedOnly(nil))
	assert.Error(t, new(reference).refusedOnly(map[step]string{helmUpgrade: "immutable"}))
}

func TestEveryRefusalHasAMessageAndAFailureOrALossWithoutHelmchain(t *testing.T) {
	for _, r := range refusals() {
		assert.Contains(t, []check{upgrades, destroys}, r.Refused, r.Chart)
		assert.NotEmpty(t, r.Message, r.Chart)
		assert.True(t, len(r.Helm) > 0 || r.Deletes != "", r.Chart)
		assert.NotEmpty(t, r.Why, r.Chart)
	}
}
