package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

func TestDriftSaysWhoMadeEachChange(t *testing.T) {
	t.Parallel()
	live := with(config, "data: {edited: x, controlled: x, added: x}")
	live = writtenBy("kubectl-edit", "{'f:data': {'f:edited': {}, 'f:added': {}}}", live)
	live = writtenBy("operator", "{'f:data': {'f:controlled': {}}}", live)
	request := Request{Operation: Repair, Target: deployed(with(config, "data: {edited: a, controlled: a, removed: a}")), Live: cluster(app.Stamp(live))}

	assert.Equal(t, []string{"ConfigMap ns/config changed at data.edited, data.removed (data.edited by kubectl-edit; data.removed removed)"}, plan(request).Drift())
	byPeople, byControllers := plan(request).Left()
	assert.Equal(t, []string{"ConfigMap ns/config gained data.added (by kubectl-edit)"}, byPeople)
	assert.Equal(t, []string{"ConfigMap ns/config changed at data.controlled (by operator)"}, byControllers)

	request.Target.Dropped = map[string][]string{config.Key().ID(): {"data.edited", "data.removed"}}
	assert.Empty(t, plan(request).Drift())
	byPeople, _ = plan(request).Left()
	assert.Contains(t, byPeople, "ConfigMap ns/config changed at data.edited (by kubectl-edit)")
}

func TestAHooksObjectIsRepairedOnlyIfNothingElseOfTheChartMayHaveWrittenIt(t *testing.T) {
	t.Parallel()
	declared := hook(with(config, "data: {a: b}"), "pre-install")
	edited := func(revision int) object.Object {
		return writtenBy("kubectl", "{'f:data': {'f:a': {}}}", leftBy(app, revision, hook(with(config, "data: {a: c}"), "pre-install")))
	}
	runner := func(account string) object.Hook {
		return hook(with(job, "spec: {template: {spec: {serviceAccountName: "+account+"}}}"), "pre-install")
	}
	for name, c := range map[string]struct {
		live           object.Object
		runner         object.Hook
		repaired, left int
	}{
		"edited":                 {edited(1), runner("default"), 1, 0},
		"of an earlier revision": {edited(0), runner("default"), 0, 1},
		"perhaps by a hook":      {edited(1), runner("admin"), 0, 1},
		"deleted":                {secret, runner("default"), 0, 0},
	} {
		change := plan(Request{Operation: Repair, Target: deployed().hooked(declared, c.runner), Live: cluster(c.live)})
		byPeople, _ := change.Left()
		assert.Len(t, change.Drift(), c.repaired, name)
		assert.Len(t, byPeople, c.left, name)
	}
}

func TestAScriptsChangeIsLeftIfItMayBeAHooks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		manager, event string
		repaired       int
	}{
		"a script":             {"OpenAPI-Generator", "post-install", 0},
		"before a hook's turn": {"OpenAPI-Generator", "pre-delete", 1},
		"a person":             {"kubectl-edit", "post-install", 1},
	} {
		live := app.Stamp(writtenBy(c.manager, "{'f:data': {'f:token': {}}}", with(config, "data: {token: filled}")))
		target := deployed(with(config, "data: {token: pending}")).hooked(hook(with(job, "spec: {template: {spec: {serviceAccountName: admin}}}"), c.event))
		change := plan(Request{Operation: Repair, Target: target, Live: cluster(live)})
		byPeople, _ := change.Left()
		assert.Len(t, change.Drift(), c.repaired, name)
		assert.Len(t, byPeople, 1-c.repaired, name)
	}
}

func TestAnEditedCRDIsPutBackUnlessItsInstancesCouldSuffer(t *testing.T) {
	t.Parallel()
	spec := func(served, fields string) object.Object {
		return with(crd, "spec: {versions: [{name: v1, served: "+served+", schema: {openAPIV3Schema: {type: object, properties: {"+fields+"}}}}]}")
	}
	request := Request{Operation: Repair, Release: app, Folder: Folder{Chart: "app", Objects: []object.Object{spec("true", "a: {}")}}}
	written := PlanFolder(request)[0].Object
	for name, c := range map[string]struct {
		edited   object.Object
		repaired int
	}{
		"not served":   {spec("false", "a: {}"), 1},
		"a newer copy": {spec("true", "a: {}, b: {type: string}"), 0},
	} {
		live := writtenBy("kubectl", "{'f:spec': {'f:versions': {}}}", written)
		live.Object["spec"] = c.edited.Object["spec"]
		request.Live = cluster(live)
		byPeople, _ := plan(request).Left()
		assert.Len(t, plan(request).Drift(), c.repaired, name)
		assert.Len(t, byPeople, 1-c.repaired, name)
	}
}

func TestWithoutAnOutlineAControllersPartOfADroppedFieldGoesToo(t *testing.T) {
	t.Parallel()
	definition := func(conversion string) object.Object {
		return with(crd, "spec: {versions: [{name: v1, served: true, storage: true}], "+conversion+"}")
	}
	live := definition("conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://a', caBundle: Cg==}}}")
	live = writtenBy("helm", "{'f:spec': {'f:conversion': {'f:strategy': {}, 'f:webhook': {'f:conversionReviewVersions': {}, 'f:clientConfig': {'f:url': {}}}}}}", live)
	live = writtenBy("cainjector", "{'f:spec': {'f:conversion': {'f:webhook': {'f:clientConfig': {'f:caBundle': {}}}}}}", live)
	live = live.Annotated(map[string]string{fromChart: "app"})
	step := PlanFolder(Request{Release: app, Folder: Folder{Chart: "app", Objects: []object.Object{definition("")}}, Live: cluster(live)})[0]
	assert.Equal(t, definition("").Object["spec"], step.Merged().Object.Object["spec"])
}

func TestAFolderKnowsWhichFieldsTheChartHasChanged(t *testing.T) {
	t.Parallel()
	write := func(spec string, live ...object.Object) Step {
		folder := Folder{Chart: "app", Version: "1.0.0", Objects: []object.Object{with(monitor, "spec: "+spec)}}
		return PlanFolder(Request{Release: app, Folder: folder, Live: cluster(live...)})[0]
	}
	const first = "{same: 1, changed: 1, dropped: {a: 1}}"
	written := write(first).Object
	live := object.Object{Unstructured: written.DeepCopy()}
	live.Object["spec"] = with(monitor, "spec: {same: 7, changed: 7, dropped: {a: 1, b: 7}}").Object["spec"]
	live = writtenBy("operator", "{'f:spec': {'f:same': {}, 'f:changed': {}, 'f:dropped': {'f:b': {}}}}", live)
	assert.Equal(t, with(monitor, "spec: {same: 7, changed: 2}").Object["spec"], write("{same: 1, changed: 2}", live).Merged().Object.Object["spec"])

	const all = "{'f:spec': {'f:same': {}, 'f:changed': {}, 'f:dropped': {'f:a': {}}}}"
	for name, c := range map[string]struct {
		live object.Object
		want bool
	}{
		"as written":       {writtenBy("helm", all, written), false},
		"by a controller":  {writtenBy("operator", all, written), false},
		"by a person":      {writtenBy("kubectl", all, written), true},
		"a field removed":  {writtenBy("helm", "{'f:spec': {'f:same': {}, 'f:dropped': {'f:a': {}}}}", written), true},
		"a map's last one": {writtenBy("helm", "{'f:spec': {'f:same': {}, 'f:changed': {}, 'f:dropped': {}}}", written), true},
		"from an operator": {writtenBy("operator", all, monitor), false},
		"from a person":    {writtenBy("kubectl", all, monitor), true},
	} {
		assert.Equal(t, c.want, MayBeChanged(c.live, managed.Person), name)
	}
}
