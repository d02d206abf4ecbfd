package apply

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func TestHooksAndTheirDeletePolicies(t *testing.T) {
	pre := func(name string, policies ...string) object.Hook {
		return hook(job(name, ""), "pre-install", policies...)
	}
	heavy := pre("a")
	heavy.Weight = 1
	again := hook(job("a", ""), "pre-install,pre-upgrade")
	run(t, map[string]scenario{
		"run by weight, and then by name": {
			hooks: hooks(heavy, pre("c"), pre("b")), writes: []string{"create Job b", "create Job c", "create Job a"},
		},
		"hook-succeeded waits for the event's last hook": {
			hooks: hooks(pre("a", object.OnSuccess), pre("b", object.OnFailure)), manifest: objects(config),
			writes:   []string{"create Job a", "create Job b", "delete Job a", "create ConfigMap config"},
			recorded: []string{"a succeeded: true", "pre-install finished: 1", "b succeeded: true", "pre-install finished: 2"},
		},
		"a failure stops the rest, and removes what asks for that": {
			hooks: hooks(pre("a", object.OnSuccess), pre("b", object.OnFailure), pre("c")), manifest: objects(config), before: jobFails("b"),
			writes: []string{"create Job a", "create Job b", "delete Job a + delete Job b"}, err: "pre-install hook: Job ns/b.*failed",
			recorded: []string{"a succeeded: true", "pre-install finished: 1", "b succeeded: false"},
		},
		"a failed hook stays without hook-failed": {
			hooks: hooks(pre("a", object.OnFailure), pre("b", object.OnSuccess)), before: jobFails("b"),
			writes: []string{"create Job a", "create Job b"}, err: "Job ns/b",
		},
		"a timeout removes nothing, since the next try waits on": {
			hooks: hooks(pre("a", object.OnSuccess), pre("b", object.OnFailure)), before: never("b"),
			writes: []string{"create Job a", "create Job b"}, err: "Job ns/b is not finished after 30s",
		},
		"one that is deleted before it finishes has failed": {
			hooks: hooks(pre("a")), manifest: objects(config), before: never("a"), meanwhile: later(removing(job("a", ""))),
			writes: []string{"create Job a"}, err: "Job ns/a.*deleted",
		},
		"one that finished on an earlier try doesn't run again": {
			hooks: hooks(pre("a"), pre("b")), progress: plan.Progress{Pre: 1},
			writes: []string{"create Job b"}, said: "the pre-install hook Job ns/a finished on an earlier try",
		},
		"one that an earlier try started is waited for": {hooks: hooks(pre("a")), others: objects(leftBy(app, pre("a")))},
		"one that failed on an earlier try is replaced": {
			hooks: hooks(pre("a")), before: all(jobFails("a"), storing(leftBy(app, pre("a"))), jobFails()),
			writes: []string{"delete Job a", "create Job a"},
		},
		"that of an earlier revision makes way": {
			history: deployed(nil, again), others: objects(leftBy(app, again)), hooks: hooks(again), writes: []string{"delete Job a", "create Job a"},
		},
		"someone's Job that takes the name in the meantime doesn't": {
			hooks: hooks(pre("a")), meanwhile: storing(job("a", "")), err: "it already exists, and no hook made it",
		},
		"disableHooks": {hooks: hooks(pre("a")), policy: plan.Policy{DisableHooks: true}},
	})
}

func TestHooksSpareWhatWasThereBeforeThem(t *testing.T) {
	kept := hook(secret.Keeping(), "pre-install", object.OnFailure)
	shared := hook(secret, "pre-install")
	bucket := hook(finalized(widget), "post-install,post-upgrade")
	run(t, map[string]scenario{
		"a Secret that an uninstall kept": {
			others: objects(annotated(kept.Object, "helmchain/hook-attempt", "ns/app 1-pre-install-earlier")), hooks: hooks(kept),
			said: "keeping Secret ns/secret, since it is there already",
		},
		"a Namespace": {
			others: objects(space), hooks: hooks(hook(space, "pre-install", object.BeforeCreation, object.OnSuccess)), policy: plan.Policy{TakeOwnership: true},
			said: "a Namespace is never deleted to make way for a hook",
		},
		"another release's hook is shared": {
			others: objects(leftBy(other, shared)), hooks: hooks(shared), writes: []string{"patch Secret secret"},
			check: has(secret, "shared", "metadata", "annotations", "helmchain/hook-attempt"),
		},
		"and then no uninstall deletes it": {
			operation: plan.Uninstall, history: deployed(nil, shared), others: objects(annotated(shared.Object, "helmchain/hook-attempt", "shared")),
		},
		"as it does the release's own": {
			operation: plan.Uninstall, history: deployed(nil, shared), others: objects(leftBy(app, shared)), writes: []string{"delete Secret secret"},
		},
		"an object that becomes a hook exists afterwards, and a claim is the same": {
			history: deployed(objects(config, claim, account)), hooks: hooks(hook(edited, "pre-upgrade"), hook(claim, "pre-upgrade")),
			writes: []string{"delete ConfigMap config", "create ConfigMap config", "delete ServiceAccount account"}, check: has(config, "blue", "data", "colour"),
		},
		"a hook that is data is replaced only with permission": {
			history: deployed(nil, bucket), others: objects(crd, leftBy(app, bucket)), hooks: hooks(bucket), err: `would delete data:\s+Widget ns/widget`,
		},
	})
}

func TestAnUninstallFinishesThoughItsHooksLackSomething(t *testing.T) {
	backup := hook(job("backup", "serviceAccountName: account"), "pre-delete")
	mounting := hook(job("backup", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"), "pre-delete")
	run(t, map[string]scenario{
		"an account that was deleted is made again": {
			operation: plan.Uninstall, history: deployed(objects(account), backup), before: removing(account),
			writes: []string{"create ServiceAccount account", "create Job backup", "delete Job backup", "delete ServiceAccount account"},
		},
		"one that a failed install never made is not": {
			operation: plan.Uninstall, history: []plan.Revision{{Number: 1, Objects: objects(account), Hooks: hooks(backup)}}, before: removing(account),
			said: "warning: not running the pre-delete hooks, since the install failed before it made ServiceAccount ns/account",
		},
		"nor is a claim": {
			operation: plan.Uninstall, history: deployed(objects(claim), mounting), before: removing(claim),
			said: "warning: not running the pre-delete hook Job ns/backup, since PersistentVolumeClaim ns/data, which it mounts, is gone",
		},
	})
}
