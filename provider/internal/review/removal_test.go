package review_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

var errUnread = errors.New("not read")

// removing uninstalls a manifest from a cluster that holds it, with the given objects taken by another release.
func removing(t *testing.T, manifest string, taken ...string) review.Removal {
	t.Helper()
	request := plan.Request{
		Operation: plan.Uninstall, Release: home, Policy: plan.Policy{Consent: plan.Consent{All: true}}, Live: map[object.Key]plan.Live{},
		InEffect: []plan.Revision{{Number: 1, Objects: placed(t, manifest), Deployed: true}},
	}
	for _, o := range placed(t, manifest) {
		request.Live[o.Key()] = plan.Live{Object: home.Stamp(o).Unstructured}
	}
	for _, o := range placed(t, strings.Join(taken, "")) {
		request.Live[o.Key()] = plan.Live{Object: object.Release{Namespace: home.Namespace, Name: "heir"}.Stamp(o).Unstructured}
	}
	return review.Removal{Change: plan.Make(request), Masks: review.Masks{Texts: &redact.Set{}}}
}

func placed(t *testing.T, manifest string) []object.Object {
	objects := parse(t, manifest)
	for _, o := range objects {
		o.SetNamespace(home.Namespace)
	}
	return objects
}

func contents(t *testing.T, manifest string) (all []plan.Content) {
	for _, o := range placed(t, manifest) {
		all = append(all, plan.Content{Key: o.Key(), Object: o.Unstructured})
	}
	return all
}

func keySet(t *testing.T, manifest string) map[object.Key]bool {
	keys := map[object.Key]bool{}
	for _, key := range object.Keys(placed(t, manifest)) {
		keys[key] = true
	}
	return keys
}

func TestWhichClaimsARemovalLeaves(t *testing.T) {
	t.Parallel()
	claim := func(metadata string) string { return of("PersistentVolumeClaim", "metadata: {"+metadata+"}") }
	set := database("db:1")
	first := claim("name: data-x-0")
	kept := claim("name: files, annotations: {helm.sh/resource-policy: keep}")
	for name, c := range map[string]struct{ manifest, taken, claims, staying, want string }{
		"of a StatefulSet":      {manifest: set, claims: first, want: "release shop/app leaves PersistentVolumeClaim shop/data-x-0 behind"},
		"scaled away":           {manifest: set, claims: claim("name: data-x-7"), want: "data-x-7"},
		"never made":            {manifest: set},
		"of another set":        {manifest: set, claims: claim("name: data-x-replica-0")},
		"that goes with it":     {manifest: set, claims: claim("name: data-x-0, ownerReferences: [{kind: StatefulSet, name: x}]")},
		"of a set that moves":   {manifest: set, taken: set, claims: claim("name: data-x-0, labels: {app.kubernetes.io/instance: app}")},
		"by resource policy":    {manifest: kept, claims: kept, want: "shop/files behind"},
		"that a Chart takes":    {manifest: kept, claims: kept, staying: kept},
		"that is deleted":       {manifest: claim("name: files"), claims: claim("name: files, labels: {app.kubernetes.io/instance: app}")},
		"that an operator made": {manifest: of("Widget", "spec: {}"), claims: claim("name: wal, labels: {app.kubernetes.io/instance: app}"), want: "shop/wal"},
		"of another release":    {manifest: of("Widget", "spec: {}"), claims: claim("name: wal, labels: {app.kubernetes.io/instance: other}")},
	} {
		r := removing(t, c.manifest, c.taken)
		r.Claims = contents(t, c.claims)
		r.Others.Staying = keySet(t, c.staying)
		risks, notChecked := r.Risks()
		assertSays(t, c.want, ofKind(review.LeftoverClaims, risks), name)
		assert.Empty(t, notChecked, name)
	}
}

func TestClaimsThatCannotBeListedAreToldByTheState(t *testing.T) {
	t.Parallel()
	set := placed(t, database("db:1"))[0]
	for name, c := range map[string]struct {
		claims           map[object.Key][]object.Key
		risk, notChecked string
	}{
		"with claims":        {claims: map[object.Key][]object.Key{set.Key(): plan.Claims(set)}, risk: "data-x-0"},
		"with none":          {claims: map[object.Key][]object.Key{set.Key(): nil}},
		"an earlier version": {notChecked: "whether StatefulSet shop/x leaves claims behind: not read"},
	} {
		stored := plan.Revision{Objects: []object.Object{set.Key().Stub()}, Deployed: true, NamesOnly: true, HasClaims: true, Claims: c.claims}
		uninstall := plan.Make(plan.Request{Operation: plan.Uninstall, Release: home, Offline: true, InEffect: []plan.Revision{stored}})
		risks, notChecked := review.Removal{Change: uninstall, Masks: review.Masks{Texts: &redact.Set{}}, UnknownClaims: errUnread}.Risks()
		assertSays(t, c.risk, ofKind(review.LeftoverClaims, risks), name)
		assertSays(t, c.notChecked, notChecked, name)
	}
}

func TestWhichInstancesAnOperatorLeaves(t *testing.T) {
	t.Parallel()
	widget := func(metadata string) string { return of("Widget", "metadata: {"+metadata+"}") }
	one := widget("name: one, uid: u1")
	ownedBy := func(kind, name, uid string) string {
		return widget("name: part, uid: u2, ownerReferences: [{apiVersion: apps/v1, kind: " + kind + ", name: " + name + ", uid: " + uid + "}]")
	}
	const found = "takes away the operator of Widget shop/one. Nothing"
	for name, c := range map[string]struct {
		own, live, going, staying string
		unknown                   error
		want                      string
	}{
		"outside the release":     {live: one, want: found},
		"none":                    {},
		"of pulumi-kubernetes":    {live: widget("name: one, managedFields: [{manager: pulumi-kubernetes}]"), want: "unless this update deletes them"},
		"its own":                 {own: one, live: one},
		"gone in the same run":    {live: one, going: one},
		"being deleted":           {live: widget("name: one, deletionTimestamp: '2025-01-01T00:00:00Z'")},
		"part of another":         {live: one + ownedBy("Widget", "one", "u1"), want: found},
		"owned by the operator":   {live: ownedBy("Deployment", "x", "u3")},
		"owned by what stays":     {live: ownedBy("Deployment", "web", "u3"), want: "Widget shop/part"},
		"unlisted, in a Chart":    {unknown: errUnread, staying: one + of("ConfigMap", "data: {}"), want: found},
		"unlisted, in no release": {unknown: errUnread},
	} {
		r := removing(t, pod("", "")+c.own)
		kind := schema.GroupKind{Group: "example.com", Kind: "Widget"}
		r.Operated = []review.Operated{{CRD: "widgets.example.com", Kind: kind, Instances: contents(t, c.live), Unknown: c.unknown}}
		r.Others = review.Others{Going: keySet(t, c.going), Staying: keySet(t, c.staying)}
		risks, notChecked := r.Risks()
		assertSays(t, c.want, ofKind(review.OrphanedInstances, risks), name)
		assert.Equal(t, c.unknown != nil, len(notChecked) == 1, name)
	}
}

func TestAnOperatorIsKnownByTheStatusThatItWrites(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string][]string{
		"apiGroups: [example.com], resources: [widgets/status], verbs: [get, patch]": {"widgets.example.com"},
		"apiGroups: [example.com], resources: [widgets/status], verbs: [get]":        nil,
		"apiGroups: [example.com], resources: [widgets], verbs: [patch]":             nil,
		"apiGroups: [apps], resources: [deployments/status], verbs: [patch]":         nil,
		"apiGroups: ['*'], resources: ['*/status'], verbs: [patch]":                  nil,
	} {
		assert.Equal(t, want, review.StatusWriterOf(parse(t, of("ClusterRole", "rules: [{"+rule+"}]"))), rule)
	}
	assert.True(t, review.RemovesWorkload(removing(t, pod("", "")).Change))
	assert.False(t, review.RemovesWorkload(removing(t, of("ConfigMap", "data: {}")).Change))
}
