package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func TestTheOrderOfWrites(t *testing.T) {
	before, after := hook(job("before", ""), "pre-install,pre-upgrade,pre-delete"), hook(job("after", ""), "post-install,post-upgrade,post-delete")
	smoke := hook(job("smoke", ""), "test")
	mayLoseData := plan.Consent{All: true}
	run(t, map[string]scenario{
		"an install": {
			crds: objects(crd), manifest: objects(widget, web, secret, config), hooks: hooks(smoke, after, before),
			policy: plan.Policy{CreateNamespace: true, RunTests: true},
			writes: []string{
				"create Namespace ns", "create CustomResourceDefinition widgets.example.com", "create Job before", "create ConfigMap config",
				"create Secret secret", "create Deployment web", "create Widget widget", "create Job after", "create Job smoke",
			},
		},
		"an upgrade prunes after it writes": {
			history: deployed(objects(config, secret, account)), manifest: objects(edited, account, web), hooks: hooks(after, before),
			writes: []string{"create Job before", "patch ConfigMap config", "create Deployment web", "delete Secret secret", "create Job after"},
			check:  has(config, "blue", "data", "colour"),
		},
		"an uninstall": {
			operation: plan.Uninstall, history: deployed(objects(crd, config, web, widget, space), before, after),
			writes: []string{
				"create Job before", "delete Widget widget", "delete Deployment web + delete Job before", "delete ConfigMap config",
				"delete CustomResourceDefinition widgets.example.com", "create Job after", "delete Namespace space",
			},
			recorded: []string{"before succeeded: true", "pre-delete finished: 1", "removing", "after succeeded: true", "post-delete finished: 1"},
		},
		"an atomic upgrade deletes data last": {
			history: deployed(objects(claim, config)), hooks: hooks(after), policy: plan.Policy{Atomic: true, Consent: mayLoseData},
			writes: []string{"delete ConfigMap config", "create Job after", "delete PersistentVolumeClaim data"},
		},
		"an atomic upgrade that fails keeps the data that it was to drop": {
			history: deployed(objects(claim)), hooks: hooks(after), policy: plan.Policy{Atomic: true, Consent: mayLoseData}, before: jobFails("after"),
			writes: []string{"create Job after"}, err: "post-upgrade hook: Job ns/after",
		},
		"a write that fails stops the later stages, and the pruning": {
			history: deployed(objects(secret)), manifest: objects(config, web), meanwhile: failing("create ConfigMap ns/config", 1, forbidden),
			err: `applying ConfigMap ns/config \(test.yaml\): .*no right`,
		},
		"a repair puts edits right before it makes what is missing": {
			operation: plan.Repair, history: deployed(objects(account, config), before),
			before: all(removing(account), storing(app.Stamp(edited))),
			writes: []string{"patch ConfigMap config", "create ServiceAccount account"}, check: has(config, "red", "data", "colour"),
		},
	})
}

func TestTheWaitForReadiness(t *testing.T) {
	after, seed := hook(job("after", ""), "post-install"), job("seed", "")
	run(t, map[string]scenario{
		"holds back the post hooks": {
			manifest: objects(web), hooks: hooks(after), before: never("web"), writes: []string{"create Deployment web"},
			err: "(?s)Deployment ns/web is not ready after 30s.*The post-install hooks run only after this wait: Job ns/after",
		},
		"is skipped if asked": {
			manifest: objects(web), hooks: hooks(after), before: never("web"), waits: ready.Policy{SkipAwait: true},
			writes: []string{"create Deployment web", "create Job after"},
		},
		"leaves out Jobs": {manifest: objects(seed), before: jobFails("seed"), writes: []string{"create Job seed"}},
		"takes in Jobs if asked": {
			manifest: objects(seed), before: jobFails("seed"), waits: ready.Policy{WaitForJobs: true},
			writes: []string{"create Job seed"}, err: "Job ns/seed.*failed",
		},
		"fails for a Job that is deleted before it finishes": {
			manifest: objects(seed), before: never("seed"), meanwhile: later(removing(seed)), waits: ready.Policy{WaitForJobs: true},
			writes: []string{"create Job seed"}, err: "Job ns/seed.*deleted",
		},
	})
}

func TestTheReleasesNamespace(t *testing.T) {
	creates, namespace := plan.Policy{CreateNamespace: true}, app.NewNamespace()
	refused := failing("create Namespace ns", 1, forbidden)
	run(t, map[string]scenario{
		"is left if it exists":  {policy: creates, others: objects(namespace)},
		"has to be made if not": {policy: creates, before: refused, err: "creating Namespace ns.*no right"},
		"may exist if it can't be read": {
			policy: creates, before: all(refused, failing("get Namespace ns", clustertest.Always, forbidden)),
		},
	})
}

func TestAWriteIsPlannedAgainAtItsTurn(t *testing.T) {
	takes := plan.Policy{TakeOwnership: true}
	run(t, map[string]scenario{
		"someone has made the object": {manifest: objects(config), meanwhile: storing(edited), err: "already exists and belongs to no release"},
		"another release has":         {manifest: objects(config), meanwhile: storing(other.Stamp(edited)), err: "belongs to release ns/other"},
		"and it may be adopted": {
			manifest: objects(config), policy: takes, meanwhile: storing(edited), writes: []string{"patch ConfigMap config"},
			check: func(t *testing.T, _ *clustertest.Server, a *Applier) {
				assert.Equal(t, []object.Key{config.Key()}, a.Adopted)
			},
		},
		"in the last moment": {
			manifest: objects(config), meanwhile: justBefore("create ConfigMap ns/config", storing(edited)), err: "belongs to no release",
		},
		"someone has deleted it": {
			history: deployed(objects(config)), manifest: objects(edited), meanwhile: removing(config), writes: []string{"create ConfigMap config"},
		},
		"someone's edit in the last moment is merged with": {
			history: deployed(objects(config)), manifest: objects(edited), writes: []string{"patch ConfigMap config"},
			meanwhile: justBefore("patch ConfigMap ns/config", storing(app.Stamp(manifest("v1 ConfigMap ns/config", "data: {colour: red, note: mine}")))),
			check:     has(config, map[string]any{"colour": "blue", "note": "mine"}, "data"),
		},
		"one that is terminating is waited for": {
			manifest: objects(config), others: objects(terminating(config)), meanwhile: later(removing(config)), writes: []string{"create ConfigMap config"},
		},
		"but not for ever": {manifest: objects(config), others: objects(terminating(config)), err: "ConfigMap ns/config is not gone after 30s"},
	})
}

func TestAWriteIsTriedAgainIfTimeMayCureIt(t *testing.T) {
	const create, patch = "create ConfigMap ns/config", "patch ConfigMap ns/config"
	upgrade := func(do script, err string, writes ...string) scenario {
		return scenario{history: deployed(objects(config)), manifest: objects(edited), meanwhile: do, err: err, writes: writes}
	}
	run(t, map[string]scenario{
		"a few lost races":          upgrade(failing(patch, races, conflict), "", "patch ConfigMap config"),
		"one too many":              upgrade(failing(patch, races+1, conflict), "it has changed"),
		"a webhook that comes up":   upgrade(failing(patch, 20, webhookDown), "", "patch ConfigMap config"),
		"a webhook that stays down": upgrade(failing(patch, clustertest.Always, webhookDown), "failed calling webhook"),
		"a refusal":                 {manifest: objects(config), meanwhile: failing(create, 1, invalid), err: "is invalid"},
		"a schema that has only just come": {
			manifest: objects(crd, widget), meanwhile: failing("create Widget ns/widget", 3, invalid),
			writes: []string{"create CustomResourceDefinition widgets.example.com", "create Widget widget"},
		},
		"a schema that was there": {others: objects(crd), manifest: objects(widget), meanwhile: failing("create Widget ns/widget", 1, invalid), err: "is invalid"},
		"our own request, whose answer was lost": {
			manifest: objects(config), meanwhile: justBefore(create, storing(app.Stamp(config))),
		},
	})
}

func TestAFieldThatTheServerDropsIsNoted(t *testing.T) {
	dropped := func(want map[string][]string) func(*testing.T, *clustertest.Server, *Applier) {
		return func(t *testing.T, _ *clustertest.Server, a *Applier) { assert.Equal(t, want, a.Dropped) }
	}
	run(t, map[string]scenario{
		"kept": {manifest: objects(config), writes: []string{"create ConfigMap config"}, check: dropped(nil)},
		"dropped": {
			manifest: objects(config), before: dropping("config", "data"), writes: []string{"create ConfigMap config"},
			check: dropped(map[string][]string{"ConfigMap ns/config": {"data.colour"}}),
		},
	})
}
