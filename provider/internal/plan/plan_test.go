package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAnObjectIsWrittenOnlyIfItIsOursToWrite(t *testing.T) {
	t.Parallel()
	take := Policy{TakeOwnership: true}
	adoptable := other.Stamp(crd).Annotated(map[string]string{object.Adoptable: "true"})
	for name, c := range map[string]struct {
		object, live object.Object
		request      Request
		want         string
		adopts       bool
	}{
		"absent":                  {config, secret, Request{}, "create config", false},
		"ours":                    {config, app.Stamp(config), Request{}, "update config", false},
		"made by our hook":        {config, leftBy(app, 1, hook(config, "pre-install")), Request{}, "update config", false},
		"terminating":             {config, terminating(other.Stamp(config)), Request{}, "create config", false},
		"nobody's":                {config, config, Request{}, "refuse config", false},
		"nobody's, taken":         {config, config, Request{Policy: take}, "update config", true},
		"another release's":       {config, other.Stamp(config), Request{}, "refuse config", false},
		"a predecessor's":         {config, other.Stamp(config), Request{Predecessor: other}, "refuse config", false},
		"kept by a predecessor":   {config, other.Stamp(config).Keeping(), Request{Predecessor: other}, "update config", false},
		"a CRD that was given up": {crd, adoptable, Request{}, "update widgets.example.com", false},
	} {
		c.request.Operation, c.request.Target, c.request.Live = Install, attempt(1, c.object), cluster(c.live)
		change := plan(c.request)
		assert.Equal(t, c.want, outline(change.Steps()), name)
		assert.Equal(t, c.adopts, len(change.Adoptions()) > 0, name)
		assert.Equal(t, c.want == "refuse config", change.Err() != nil, name)
	}
}

func TestAnUpgradeDeletesOnlyWhatIsOursAndMeantToGo(t *testing.T) {
	t.Parallel()
	ours := app.Stamp
	always, never := Policy{CRDs: CRDPolicy{Delete: Always}}, Policy{CRDs: CRDPolicy{Delete: Never}}
	unlisted := cluster(ours(crd))
	unlisted[crd.Key()] = Live{Object: ours(crd), UnknownContents: errors.New("forbidden")}
	set := statefulSet("persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}")
	for name, c := range map[string]struct {
		had    []object.Object
		live   map[object.Key]Live
		policy Policy
		want   string
	}{
		"configuration":         {[]object.Object{config}, cluster(ours(config)), Policy{}, "delete config"},
		"data":                  {[]object.Object{claim, widget, set}, owning(cluster(ours(claim), ours(widget), ours(set)), set, stub("PersistentVolumeClaim ns/data-db-0")), Policy{}, "delete data!, delete widget!, delete db!"},
		"already gone":          {[]object.Object{claim}, nil, Policy{}, ""},
		"moved on":              {[]object.Object{claim}, cluster(other.Stamp(claim)), Policy{}, "keep data"},
		"made again by hand":    {[]object.Object{claim}, cluster(claim), Policy{}, "keep data"},
		"replaced by hand":      {[]object.Object{claim, config}, cluster(managedBy("helm", claim), config), Policy{}, "delete data!, delete config"},
		"a controller's now":    {[]object.Object{config}, cluster(controlledBy(widget, config)), Policy{}, "keep config"},
		"kept in the chart":     {[]object.Object{claim.Keeping()}, cluster(ours(claim)), Policy{}, "keep data"},
		"kept in the cluster":   {[]object.Object{claim}, cluster(ours(claim).Keeping()), Policy{}, "keep data"},
		"an unused CRD":         {[]object.Object{crd}, cluster(ours(crd)), Policy{}, "delete widgets.example.com"},
		"a CRD, never":          {[]object.Object{crd}, cluster(ours(crd)), never, "keep widgets.example.com"},
		"a CRD in use":          {[]object.Object{crd}, holding(cluster(ours(crd)), crd, widget), Policy{}, "keep widgets.example.com"},
		"a CRD in use, always":  {[]object.Object{crd}, holding(cluster(ours(crd)), crd, widget), always, "delete widgets.example.com!"},
		"a CRD of unknown use":  {[]object.Object{crd}, unlisted, Policy{}, "keep widgets.example.com"},
		"a CRD and its widget":  {[]object.Object{crd, widget}, holding(cluster(ours(crd), ours(widget)), crd, widget), Policy{}, "delete widget!, delete widgets.example.com"},
		"an empty Namespace":    {[]object.Object{space}, holding(cluster(ours(space)), space, stub("ServiceAccount space/default")), Policy{}, "delete space"},
		"a Namespace in use":    {[]object.Object{space}, holding(cluster(ours(space)), space, stub("Secret space/theirs")), always, "keep space"},
		"the release's own one": {[]object.Object{app.NamespaceKey().Stub()}, cluster(ours(app.NamespaceKey().Stub())), Policy{}, "keep ns"},
	} {
		change := plan(Request{Operation: Upgrade, InEffect: []Revision{deployed(c.had...)}, Target: attempt(2), Live: c.live, Policy: c.policy})
		assert.Equal(t, c.want, outline(change.Steps()), name)
	}
}

func TestOfflineTheRevisionsInEffectAreTakenAtTheirWord(t *testing.T) {
	t.Parallel()
	request := Request{Operation: Upgrade, InEffect: []Revision{deployed(claim, config)}, Target: attempt(2, config), Offline: true}
	assert.Equal(t, "update config, delete data!", outline(plan(request).Steps()))
	request.Offline = false
	assert.Equal(t, "create config", outline(plan(request).Steps()))
}

func TestScalingDownLosesDataOnlyIfTheClaimsGoToo(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string]string{
		"replicas: 1, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}": "update db!",
		"replicas: 3, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}": "update db",
		"persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}":              "update db!",
		"replicas: 1": "update db",
	} {
		before := statefulSet("replicas: 2")
		change := plan(Request{Operation: Upgrade, InEffect: []Revision{deployed(before)}, Target: attempt(2, statefulSet(spec)), Live: cluster(app.Stamp(before))})
		assert.Equal(t, want, outline(change.Steps()), spec)
	}
}

func TestAnAtomicUpgradeDeletesDataLast(t *testing.T) {
	t.Parallel()
	owner := app.Stamp(stub(widget.Key().ID()))
	for name, c := range map[string]struct {
		atomic bool
		widget object.Object
		last   string
	}{
		"not atomic":                   {false, app.Stamp(widget), ""},
		"atomic":                       {true, owner, "delete widget!"},
		"with a controller to outlive": {true, app.Stamp(widget), "delete widget!, delete config"},
	} {
		request := Request{Operation: Upgrade, InEffect: []Revision{deployed(widget, config)}, Target: attempt(2), Live: owning(cluster(c.widget, app.Stamp(config)), widget, claim)}
		request.Policy.Atomic = c.atomic
		assert.Equal(t, c.last, outline(plan(request).LastDeletes), name)
		assert.Len(t, plan(request).Removals(), 2, name)
	}
}

func TestUndoingDeletesOnlyWhatTheFailedRevisionMade(t *testing.T) {
	t.Parallel()
	live := cluster(app.Stamp(claim), app.Stamp(config), app.Stamp(crd))
	for name, c := range map[string]struct {
		failed []Revision
		policy Policy
		want   string
	}{
		"made":                       {[]Revision{attempt(2, claim, config)}, Policy{}, "delete data!, delete config"},
		"made, protected":            {[]Revision{attempt(2, claim, config)}, Policy{Consent: Consent{Protects: true}}, "keep data, delete config"},
		"adopted":                    {[]Revision{attempt(2, claim, config).found(claim, config)}, Policy{}, "keep data, keep config"},
		"from crds/":                 {[]Revision{attempt(2, crd).found(crd)}, Policy{CRDs: CRDPolicy{Delete: Always}}, "keep widgets.example.com"},
		"made by an earlier attempt": {[]Revision{attempt(2, claim), attempt(3, claim)}, Policy{}, "keep data"},
	} {
		change := plan(Request{Operation: Rollback, Undo: true, InEffect: append([]Revision{deployed()}, c.failed...), Target: attempt(9), Live: live, Policy: c.policy})
		assert.Equal(t, c.want, outline(change.Steps()), name)
	}
}

func TestWhatAFailedRevisionAdoptedOutlivesARevertAndADestroy(t *testing.T) {
	t.Parallel()
	request := Request{InEffect: []Revision{deployed(), attempt(2, claim, config).found(claim, config)}, Live: cluster(app.Stamp(claim), app.Stamp(config))}
	for operation, want := range map[Operation]string{Upgrade: "keep data, keep config", Uninstall: "keep data, delete config"} {
		request.Operation = operation
		assert.Equal(t, want, outline(plan(request).Steps()), operation)
	}
}

func TestDataMovesBetweenReleasesOnlyInAnOrderThatKeepsIt(t *testing.T) {
	t.Parallel()
	dropping := Request{Operation: Upgrade, InEffect: []Revision{deployed(claim)}, Target: attempt(2), Live: cluster(app.Stamp(claim))}
	taking := Request{Operation: Install, Target: attempt(1, claim), Live: cluster(other.Stamp(claim)), Policy: Policy{TakeOwnership: true}}
	for name, c := range map[string]struct {
		request Request
		rival   Rival
		want    string
	}{
		"the heir goes first":      {dropping, Rival{Release: other, Precedes: true}, "keep data"},
		"the heir may go later":    {dropping, Rival{Release: other}, "refuse data"},
		"the owner is deleting it": {taking, Rival{Release: other, Deletes: true, Precedes: true}, "refuse data"},
		"the owner still has it":   {taking, Rival{Release: other}, "update data"},
	} {
		c.request.Rivals = map[object.Key]Rival{claim.Key(): c.rival}
		assert.Equal(t, c.want, outline(plan(c.request).Steps()), name)
	}
}

func TestAStepThatIsPlannedAgainNeverLosesMore(t *testing.T) {
	t.Parallel()
	request := Request{Operation: Upgrade, InEffect: []Revision{deployed(crd)}, Target: attempt(2), Live: cluster(app.Stamp(crd)), Policy: Policy{CRDs: CRDPolicy{Delete: Always}}}
	step := plan(request).Deletes[0]
	assert.Equal(t, Delete, step.Replan(step.Live).Action)
	assert.Equal(t, Keep, step.Replan(holding(cluster(app.Stamp(crd)), crd, widget)[crd.Key()]).Action, "it has gained an instance")
	assert.Equal(t, Keep, step.Replan(Live{Object: other.Stamp(crd)}).Action, "it has changed hands")
	assert.Equal(t, None, step.Replan(Live{}).Action)
}

func TestARepairRecreatesAndPatchesAndNeverDeletes(t *testing.T) {
	t.Parallel()
	declared := with(config, "data: {a: b}")
	request := Request{
		Operation: Repair, InEffect: []Revision{deployed(claim)}, Target: deployed(declared, secret).hooked(hook(job, "pre-upgrade")),
		Live: cluster(app.Stamp(claim), app.Stamp(config)),
	}
	assert.Equal(t, "update config, create secret", outline(plan(request).Steps()))
	request.Live = cluster(app.Stamp(declared), app.Stamp(secret))
	assert.Empty(t, plan(request).Drift())
}

func TestUndoingSparesWhatTheAttemptFoundAndGivesItBack(t *testing.T) {
	t.Parallel()
	login := hook(secret, "pre-install")
	request := Request{
		Operation: Uninstall, Undo: true, InEffect: []Revision{attempt(1, claim, config).hooked(login)},
		Live: cluster(app.Stamp(claim), app.Stamp(config), leftBy(app, 1, login)),
	}
	assert.Equal(t, "delete data!, delete config, delete secret!", outline(plan(request).Steps()))
	request.Found = cluster(other.Stamp(claim), app.Stamp(config), leftBy(app, 1, login))
	assert.Equal(t, "keep data, delete config, keep secret", outline(plan(request).Steps()))
	assert.Equal(t, "other", plan(request).Deletes[0].Annotations["meta.helm.sh/release-name"])
}

func TestARepairThatScalesClaimsAwayIsALoss(t *testing.T) {
	t.Parallel()
	set := func(replicas string) object.Object {
		return statefulSet("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, replicas: " + replicas)
	}
	request := Request{Operation: Repair, Target: deployed(set("1")), Live: cluster(app.Stamp(set("2")))}
	request.Live[set("1").Key()].Object.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: "kubectl-edit", FieldsV1: metav1.NewFieldsV1(`{"f:spec": {"f:replicas": {}}}`),
	}})
	assert.Equal(t, "update db!", outline(plan(request).Steps()))
	assert.ErrorContains(t, plan(request).Err(), "PersistentVolumeClaim ns/data-db-1 of StatefulSet ns/db")
}
