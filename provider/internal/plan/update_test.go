package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAnObjectWithoutMarksIsOursOnlyIfAStoredRevisionDeployedIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		had  Revision
		live object.Object
		want string
	}{
		"deployed":               {deployed(config), config, "update config"},
		"attempted":              {attempt(1, config), config, "refuse config"},
		"its records gone":       {Revision{Objects: []object.Object{config}, Deployed: true, NamesOnly: true}, config, "refuse config"},
		"another release's now":  {deployed(config), other.Stamp(config), "refuse config"},
		"another release's hook": {deployed(config), leftBy(other, 1, hook(config, "pre-install")), "refuse config"},
	} {
		change := plan(Request{Operation: Upgrade, InEffect: []Revision{c.had}, Target: attempt(2, config), Live: cluster(c.live)})
		assert.Equal(t, c.want, outline(change.Steps()), name)
	}
}

func TestDroppedReplicasStayOnlyForAnAutoscaler(t *testing.T) {
	t.Parallel()
	web := stub("Deployment.apps ns/web")
	counted := with(web, "spec: {replicas: 3}")
	scaler := func(reference string) object.Object {
		return with(stub("HorizontalPodAutoscaler.autoscaling ns/scaler"), "spec: {scaleTargetRef: "+reference+"}")
	}
	aimed := scaler("{apiVersion: apps/v1, kind: Deployment, name: web}")
	for name, c := range map[string]struct {
		chart, cluster []object.Object
		unlisted       []string
		stays          bool
	}{
		"none":                 {},
		"the chart's":          {chart: []object.Object{aimed}, stays: true},
		"with the kind unsaid": {chart: []object.Object{scaler("{name: web}")}, stays: true},
		"aimed elsewhere":      {chart: []object.Object{scaler("{name: db}")}},
		"someone else's":       {cluster: []object.Object{aimed}, stays: true},
		"ours, and dropped":    {cluster: []object.Object{app.Stamp(aimed)}},
		"perhaps one":          {unlisted: []string{"ns"}, stays: true},
	} {
		step := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(counted)}, Target: attempt(2, append([]object.Object{with(web, "spec: {}")}, c.chart...)...),
			Live: cluster(app.Stamp(counted)), Autoscalers: c.cluster, UnknownAutoscalers: c.unlisted,
		}).Writes[0]
		assert.Equal(t, !c.stays, DropsReplicas(step), name)
		assert.Equal(t, c.stays, len(step.Merged().Spared) > 0, name)
	}
}

func TestFinishedPodsDoNotHoldUpAPrunedClaim(t *testing.T) {
	t.Parallel()
	schedule := stub("CronJob.batch ns/backup")
	run := with(job, "spec: {template: {spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}}}")
	for name, c := range map[string]struct {
		user   object.Object
		target []object.Object
		want   string
		held   bool
	}{
		"a run of our CronJob":    {controlledBy(schedule, run), []object.Object{schedule}, "delete data!, delete job", false},
		"one that goes with it":   {controlledBy(schedule, run), nil, "delete data!, delete backup", false},
		"a run of another":        {controlledBy(stub("CronJob.batch ns/theirs"), run), []object.Object{schedule}, "delete data!", true},
		"someone's Job":           {run, []object.Object{schedule}, "delete data!", true},
		"a run that has no claim": {controlledBy(schedule, job), []object.Object{schedule}, "delete data!", false},
	} {
		change := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(claim, schedule)}, Target: attempt(2, c.target...),
			Live: cluster(app.Stamp(claim), app.Stamp(schedule)), ClaimUsers: []object.Object{c.user},
		})
		assert.Equal(t, c.want, outline(change.Deletes), name)
		assert.Equal(t, c.held, len(change.Deletes[0].HeldBy) > 0, name)
	}
}

func TestAForbiddenObjectIsGivenUpOnlyIfItWasNeverDeployed(t *testing.T) {
	t.Parallel()
	forbidden := Live{Unread: apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))}
	removal := func(inEffect ...Revision) Action {
		return plan(Request{Operation: Uninstall, InEffect: inEffect, Live: map[object.Key]Live{config.Key(): forbidden}}).Deletes[0].Replan(forbidden).Action
	}
	assert.Equal(t, Keep, removal(deployed(), attempt(2, config)))
	assert.NotEqual(t, Keep, removal(deployed(config)))
}

func TestASecondHookOfOneNameReplacesTheFirst(t *testing.T) {
	t.Parallel()
	steps := plan(Request{Operation: Install, Target: attempt(1).hooked(hook(job, "pre-install"), hook(job, "pre-install"))}).Pre.Steps
	first, second := steps[0].Start, steps[1].Start
	assert.Equal(t, Recreate, second.Replan(Live{Object: first.Object}).Action)
	assert.Equal(t, None, second.Replan(Live{Object: second.Object}).Action, "a retry waits for it")
}
