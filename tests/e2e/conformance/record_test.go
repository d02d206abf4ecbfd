package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A record is a release as the Helm CLI prints it.
type record struct {
	Version  int
	Info     struct{ Status string }
	Config   json.RawMessage
	Manifest string
	Hooks    []hook
}

type hook struct {
	Name, Kind, Path, Manifest string
	Events                     []string
	Weight                     int
	DeletePolicies             []string `json:"delete_policies"`
}

func recordOf(h helm, chart corpus.Chart) (record, error) {
	return h.record(nil, "status", chart.Name, "--namespace", chart.Namespace)
}

func (r record) deployedAt(revision int) error {
	if r.Version != revision || r.Info.Status != "deployed" {
		return fmt.Errorf("revision %d is %s, where %d should be deployed", r.Version, r.Info.Status, revision)
	}
	return nil
}

// equals compares manifests and hooks byte for byte, except in documents that differ only in generated fields. It
// returns how many such fields there were.
func (r record) equals(helms record, generated func() (map[field]bool, error)) (excused int, err error) {
	var faults []error
	isGenerated := func(f field) bool {
		fields, err := generated()
		faults = append(faults, err)
		return fields[f]
	}
	compare := func(ours, theirs document) {
		fields := differences(theirs, ours)
		if ours.source != theirs.source {
			faults = append(faults, fmt.Errorf("%s stands where Helm has %s", ours.source, theirs.source))
			return
		}
		// A document of comments alone may vary: rancher-backup's follows the random order of Helm's list of APIs.
		if len(fields) == 0 && ours.text != theirs.text && len(ours.object().Object) > 0 {
			faults = append(faults, fmt.Errorf("%s is written differently:\n%.500q\n%.500q", ours.source, ours.text, theirs.text))
		}
		for _, f := range fields {
			if isGenerated(f) {
				excused++
			} else {
				faults = append(faults, fmt.Errorf("%s: %s differs at %s", f.source, f.kind, f.path))
			}
		}
	}

	ours, theirs := documentsOf(r.Manifest), documentsOf(helms.Manifest)
	if len(ours) != len(theirs) || len(r.Hooks) != len(helms.Hooks) {
		return 0, fmt.Errorf("there are %d documents and %d hooks, where Helm has %d and %d", len(ours), len(r.Hooks), len(theirs), len(helms.Hooks))
	}
	for i := range ours {
		compare(ours[i], theirs[i])
	}
	for i, our := range r.Hooks {
		their := helms.Hooks[i]
		compare(newDocument(our.Path, our.Manifest), newDocument(their.Path, their.Manifest))
		our.Manifest, their.Manifest = "", ""
		if our.Name != their.Name && isGenerated(field{their.Path, their.Kind, ".metadata.name"}) {
			our.Name = their.Name
		}
		if !reflect.DeepEqual(our, their) {
			faults = append(faults, fmt.Errorf("a hook is recorded as %+v, where Helm has %+v", our, their))
		}
	}
	return excused, errors.Join(faults...)
}

func TestRecordsAreEqualOnlyGeneratedFieldsAside(t *testing.T) {
	const service = "---\n# Source: c/templates/b.yaml\nkind: Service\n"
	secret := func(password, user string) string {
		return "---\n# Source: c/templates/a.yaml\nkind: Secret\ndata: {password: " + password + ", user: " + user + "}\n"
	}
	generated := func() (map[field]bool, error) {
		return generatedFields(documentsOf(secret("one", "me")), documentsOf(secret("two", "me"))), nil
	}
	hooks := []hook{{Name: "job", Weight: 1}}
	helms := record{Manifest: secret("theirs", "me") + service, Hooks: hooks}

	excused, err := record{Manifest: secret("ours", "me") + service, Hooks: hooks}.equals(helms, generated)
	require.NoError(t, err)
	assert.Equal(t, 1, excused)

	for message, ours := range map[string]record{
		"differs at .data.user": {Manifest: secret("ours", "you") + service, Hooks: hooks},
		"stands where Helm has": {Manifest: service + secret("ours", "me"), Hooks: hooks},
		"written differently":   {Manifest: strings.ReplaceAll(helms.Manifest, "Service", `"Service"`), Hooks: hooks},
		"and 0 hooks":           {Manifest: helms.Manifest},
		"a hook is recorded as": {Manifest: helms.Manifest, Hooks: []hook{{Name: "job", Weight: 2}}},
	} {
		_, err := ours.equals(helms, generated)
		assert.ErrorContains(t, err, message)
	}
}
