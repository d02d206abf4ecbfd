package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestDataIsWhatCannotBeMadeAgain(t *testing.T) {
	t.Parallel()
	const (
		theClaim  = "ns/PersistentVolumeClaim/data"
		theCRD    = "CustomResourceDefinition/widgets.example.com"
		theWidget = "ns/Widget/widget"
	)
	forbidden, failing := apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no")), errors.New("timeout")
	contents := func(objects ...object.Object) (all []Content) {
		for _, o := range objects {
			all = append(all, Content{Key: o.Key(), Object: o})
		}
		return all
	}
	set := statefulSet("replicas: 2, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}")
	ephemeral := controlledBy(stub("Pod ns/web"), stub("PersistentVolumeClaim ns/web-cache"))
	for name, c := range map[string]struct {
		object   object.Object
		live     Live
		onlooker bool
		want     []Permission
		doubtful bool
	}{
		"a claim":                        {object: claim, want: []Permission{theClaim}},
		"one that is going already":      {object: terminating(claim)},
		"a volume":                       {object: stub("PersistentVolume disk"), want: []Permission{"PersistentVolume/disk"}},
		"a ConfigMap":                    {object: config},
		"one that owns a claim":          {object: config, live: Live{Dependents: contents(claim, widget)}, want: []Permission{theClaim, theWidget}},
		"or an ephemeral volume":         {object: config, live: Live{Dependents: contents(ephemeral)}},
		"with narrow rights":             {object: config, live: Live{UnknownDependents: forbidden}, doubtful: true},
		"if the search fails":            {object: config, live: Live{UnknownDependents: failing}, want: []Permission{"ns/ConfigMap/config"}},
		"a finalizer":                    {object: widget, want: []Permission{theWidget}},
		"a monitor":                      {object: monitor},
		"a monitor with narrow rights":   {object: monitor, live: Live{UnknownDependents: forbidden}, want: []Permission{"ns/Widget/monitor"}},
		"in a preview that can't deploy": {object: monitor, live: Live{UnknownDependents: forbidden}, onlooker: true, doubtful: true},
		"an empty CRD":                   {object: crd},
		"a CRD in use":                   {object: crd, live: Live{Contents: contents(monitor, widget)}, want: []Permission{theCRD, theWidget}},
		"a CRD of unknown use":           {object: crd, live: Live{UnknownContents: forbidden}, want: []Permission{theCRD}},
		"a set that owns no claim":       {object: set},
		"a set whose claims are hidden": {
			object: set, live: Live{UnknownDependents: forbidden}, want: []Permission{theClaim + "-db-0", theClaim + "-db-1"},
		},
	} {
		c.live.Object = app.Stamp(c.object)
		change := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(c.object)}, Target: attempt(2), Live: map[object.Key]Live{c.object.Key(): c.live},
			ReadOnly: c.onlooker, Policy: Policy{CRDs: CRDPolicy{Delete: Always}},
		})
		assert.Equal(t, Delete, change.Deletes[0].Action, name)
		assert.Equal(t, c.want, unnamed(change), name)
		assert.Equal(t, c.doubtful, len(change.WithUnknownData()) > 0, name)
	}
}

func TestAGeneratedSecretIsDataBesideClaims(t *testing.T) {
	t.Parallel()
	generated, none := map[object.Key]bool{secret.Key(): true}, map[object.Key]bool{}
	mounting := with(job, "spec: {template: {spec: {volumes: [{persistentVolumeClaim: {claimName: theirs}}]}}}")
	for name, c := range map[string]struct {
		secret, beside object.Object
		generated      map[object.Key]bool
		owns, want     bool
	}{
		"a claim":                 {secret, claim, generated, false, true},
		"claim templates":         {secret, statefulSet(""), generated, false, true},
		"a mounted claim":         {secret, mounting, generated, false, true},
		"an operator's claims":    {secret, widget, generated, true, true},
		"no claims":               {secret, config, generated, false, false},
		"nothing generated":       {secret, claim, none, false, false},
		"the record doesn't say":  {secret, claim, nil, false, true},
		"but it is a certificate": {with(secret, "type: kubernetes.io/tls"), claim, nil, false, false},
	} {
		revision := deployed(c.secret, c.beside)
		revision.GeneratedSecrets = c.generated
		change := plan(Request{
			Operation: Upgrade, InEffect: []Revision{revision}, Target: attempt(2, c.beside), Live: cluster(app.Stamp(c.secret)), OwnsClaims: c.owns,
		})
		assert.Equal(t, c.want, change.Err() != nil, name)
	}
}

func TestOfflineTheStateNamesTheClaimsThatTheUpdateWillFind(t *testing.T) {
	t.Parallel()
	const policy = "persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}"
	before := statefulSet(policy + ", replicas: 2")
	stored := deployed(DataStub(before.Key()), monitor)
	stored.NamesOnly, stored.Claims = true, map[object.Key][]object.Key{before.Key(): Claims(before)}
	first, second := Permission("ns/PersistentVolumeClaim/data-db-0"), Permission("ns/PersistentVolumeClaim/data-db-1")
	for name, c := range map[string]struct {
		target []object.Object
		want   []Permission
	}{
		"deleted":     {nil, []Permission{first, second}},
		"scaled down": {[]object.Object{statefulSet(policy + ", replicas: 1")}, []Permission{second}},
		"renumbered":  {[]object.Object{statefulSet(policy + ", replicas: 2, ordinals: {start: 1}")}, []Permission{first}},
		"autoscaled":  {[]object.Object{statefulSet(policy)}, nil},
	} {
		change := plan(Request{Operation: Upgrade, InEffect: []Revision{stored}, Target: attempt(2, c.target...), Offline: true})
		assert.Equal(t, c.want, unnamed(change), name)
		assert.Equal(t, "delete monitor", outline(change.WithUnknownData()), name)
	}
}
