package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAFolderChangesOnlyTheCRDsThatAreItsToChange(t *testing.T) {
	t.Parallel()
	crd := object.Key{GroupKind: object.CRD, Name: "widgets.example.com"}.Stub()
	folder := Folder{Release: object.Release{Namespace: "ns", Name: "app"}, Chart: "app", Version: "2.0.0"}
	from := func(chart, version string) map[string]string {
		return map[string]string{fromChart: chart, fromVersion: version}
	}
	ownedBy := func(name string) map[string]string {
		return object.Release{Namespace: "ns", Name: name}.Stamp(crd).GetAnnotations()
	}
	always, never := Settings{CRDs: CRDPolicy{Upgrade: Always}}, Settings{CRDs: CRDPolicy{Upgrade: Never}}
	for name, c := range map[string]struct {
		annotations map[string]string
		settings    Settings
		keeps       bool
	}{
		"an older version's":        {from("app", "1.9.0"), Settings{}, false},
		"an older version's, never": {from("app", "1.9.0"), never, true},
		"a newer version's":         {from("app", "10.0.0"), Settings{}, true},
		"another chart's":           {from("other", "1.0.0"), Settings{}, true},
		"another chart's, always":   {from("other", "1.0.0"), always, false},
		"another release's, always": {ownedBy("other"), always, true},
		"from our own templates":    {ownedBy("app"), Settings{}, false},
		"unmarked":                  {nil, Settings{}, true},
		"unmarked, adopted":         {nil, Settings{TakeOwnership: true}, false},
		"identical":                 {map[string]string{fromDigest: object.Digest(crd.Object)}, always, true},
	} {
		keeps, _ := folder.Keeps(crd, &metav1.ObjectMeta{Annotations: c.annotations}, c.settings)
		assert.Equal(t, c.keeps, keeps, name)
	}
}
