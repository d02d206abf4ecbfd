package review_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func TestAChangeToAHookIsShownNowThoughItMayRunLater(t *testing.T) {
	t.Parallel()
	hooks := func(event, what string) (all []object.Hook) {
		job := "{apiVersion: batch/v1, kind: Job, metadata: {name: x}, spec: {template: {spec: {containers: [{name: c, args: [" + what + "]}]}}}}"
		for i, o := range parse(t, of("Role", `rules: [{apiGroups: [""], verbs: [get], resources: [`+what+`]}]`)+job) {
			all = append(all, object.Hook{Object: o, Index: i, Events: []string{event}})
		}
		return all
	}
	for event, c := range map[string]struct{ shown, runs bool }{"pre-upgrade": {true, true}, "pre-delete": {true, false}, "pre-install": {false, false}} {
		change := plan.Make(plan.Request{
			Operation: plan.Upgrade, Release: home,
			InEffect: []plan.Revision{{Number: 1, Deployed: true, Hooks: hooks(event, "pods")}}, Target: plan.Revision{Number: 2, Hooks: hooks(event, "secrets")},
		})
		release := &review.Release{}
		review.Review{Change: change, Masks: review.Masks{Texts: &redact.Set{}}}.Describe(release)
		text := fmt.Sprint(release.Lines())
		assert.Equal(t, c.shown, strings.Contains(text, "! grant: Role x gains get on secrets"), text)
		assert.Equal(t, c.shown, strings.Contains(text, "Job x ("+event+` hook): spec.template.spec.containers[c].args[*]: "pods" => "secrets"`), text)
		assert.Equal(t, c.runs, strings.Contains(text, "! hook"), text)
		for _, risk := range release.Risks {
			assert.False(t, risk.Routine, "another command or right: %s", risk.Message)
		}
	}
}
