package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func TestAHookReplacesOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	const both = "pre-install,pre-upgrade"
	ours := func(o object.Object) object.Object { return leftBy(app, 1, hook(o, both)) }
	theirs := func(o object.Object) object.Object { return leftBy(other, 1, hook(o, both)) }
	for name, c := range map[string]struct {
		operation Operation
		hook      object.Hook
		live      object.Object
		want      string
	}{
		"absent":                           {Upgrade, hook(job, both), config, "create job"},
		"our last Job":                     {Upgrade, hook(job, both), ours(job), "recreate job"},
		"someone's Job":                    {Upgrade, hook(job, both), job, "refuse job"},
		"another release's Job":            {Upgrade, hook(job, both), other.Stamp(job), "refuse job"},
		"our configuration":                {Upgrade, hook(config, both), ours(config), "recreate config"},
		"someone's configuration":          {Upgrade, hook(config, both, object.OnSuccess), config, "keep config"},
		"another release's hook":           {Install, hook(secret, both, object.BeforeCreation, object.OnSuccess), theirs(secret), "update secret"},
		"kept, and deleted on failure":     {Install, hook(secret.Keeping(), both, object.OnFailure), ours(secret.Keeping()), "keep secret, keep secret"},
		"a Namespace":                      {Install, hook(space, both, object.BeforeCreation), space, "keep space"},
		"a claim of a failed install":      {Install, hook(claim, both, object.BeforeCreation), ours(claim), "keep data"},
		"a claim, by default":              {Upgrade, hook(claim, both), ours(claim), "keep data"},
		"a scratch claim":                  {Upgrade, hook(claim, both, object.BeforeCreation), ours(claim), "recreate data"},
		"a Secret of a failed install":     {Install, hook(secret, both), ours(secret), "update secret"},
		"a Secret of another type":         {Install, hook(with(secret, "type: b"), both), ours(with(secret, "type: a")), "recreate secret"},
		"an immutable hook of Helm's":      {Upgrade, hook(with(config, "immutable: true, data: {a: new}"), both), hook(with(config, "immutable: true, data: {a: old}"), both).Object, "recreate config"},
		"a custom resource, on an install": {Install, hook(widget, both), ours(widget), "update widget"},
		"a custom resource, on an upgrade": {Upgrade, hook(widget, both), ours(widget), "recreate widget!"},
		"one without a finalizer":          {Upgrade, hook(monitor, both), ours(monitor), "recreate monitor"},
		"a passing claim":                  {Upgrade, hook(claim, both, object.OnSuccess), config, "create data, delete data"},
	} {
		change := plan(Request{Operation: c.operation, Target: attempt(2).hooked(c.hook), Live: cluster(c.live)})
		assert.Equal(t, c.want, outline(change.Steps()), name)
	}
}

func TestAnObjectThatBecomesAHookIsNotPruned(t *testing.T) {
	t.Parallel()
	for event, want := range map[string]string{"pre-upgrade": "recreate config", "pre-install": "delete config"} {
		request := Request{Operation: Upgrade, InEffect: []Revision{deployed(config)}, Target: attempt(2).hooked(hook(config, event)), Live: cluster(app.Stamp(config))}
		assert.Equal(t, want, outline(plan(request).Steps()), event)
	}
}

func TestASecondInstallKeepsWhatTheFirstGenerated(t *testing.T) {
	t.Parallel()
	target := attempt(2).hooked(hook(with(secret, "data: {password: new, user: new}"), "pre-install"))
	target.Generated = func() diff.Fields { return diff.Fields{secret.Key().ID(): {"data.password"}} }
	live := leftBy(app, 1, hook(with(secret, "data: {password: old, user: old}"), "pre-install"))
	start := plan(Request{Operation: Install, Target: target, Live: cluster(live)}).Pre.Steps[0].Start
	assert.Equal(t, map[string]any{"password": "old", "user": "new"}, start.Object.Object["data"])
}

func TestAnUninstallCanAlwaysRunOrSkipItsHooks(t *testing.T) {
	t.Parallel()
	backup := hook(with(job, "spec: {template: {spec: {serviceAccountName: account}}}"), "pre-delete")
	for name, c := range map[string]struct {
		revision Revision
		live     map[object.Key]Live
		progress Progress
		want     string
		skipped  bool
	}{
		"all there":            {deployed(account), cluster(app.Stamp(account)), Progress{}, "delete account, create job", false},
		"its account is gone":  {deployed(account), nil, Progress{}, "create account, create job", false},
		"never got that far":   {attempt(1, account), nil, Progress{}, "", true},
		"failed, but got that": {attempt(1, account), cluster(app.Stamp(account)), Progress{}, "delete account, create job", false},
		"already deleting":     {deployed(account), nil, Progress{Removing: true}, "", false},
	} {
		change := plan(Request{Operation: Uninstall, InEffect: []Revision{c.revision.hooked(backup)}, Live: c.live, Progress: c.progress})
		assert.Equal(t, c.want, outline(change.Steps()), name)
		assert.Equal(t, c.skipped, change.Pre.Skipped != "", name)
	}
}

func TestAnUninstallDeletesOnlyWhatItsOwnHooksLeft(t *testing.T) {
	t.Parallel()
	pull := hook(secret, "pre-install")
	for name, c := range map[string]struct {
		hook object.Hook
		live object.Object
		want string
	}{
		"ours":              {pull, leftBy(app, 1, pull), "delete secret"},
		"another release's": {pull, leftBy(other, 1, pull), ""},
		"shared":            {pull, pull.Annotated(map[string]string{attemptAnnotation: shared}), ""},
		"kept":              {pull, leftBy(app, 1, pull).Keeping(), "keep secret"},
		"a claim":           {hook(claim, "pre-install"), leftBy(app, 1, hook(claim, "pre-install")), ""},
		"a custom resource": {hook(widget, "post-install"), leftBy(app, 1, hook(widget, "post-install")), "delete widget!"},
	} {
		change := plan(Request{Operation: Uninstall, InEffect: []Revision{deployed().hooked(c.hook)}, Live: cluster(c.live)})
		assert.Equal(t, c.want, outline(change.Steps()), name)
	}
}

func TestAHookOfAForgottenRevisionGoesWithTheClaimThatItHolds(t *testing.T) {
	t.Parallel()
	holder := hook(with(job, "spec: {template: {spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}}}"), "pre-upgrade")
	request := Request{InEffect: []Revision{deployed(claim)}, Leftovers: []object.Hook{holder}, Live: cluster(app.Stamp(claim), leftBy(app, 1, holder))}
	for _, request.Operation = range []Operation{Upgrade, Uninstall} {
		assert.Equal(t, "delete data!, delete job", outline(plan(request).Deletes), request.Operation)
	}
}
