package rbac

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func TestNeeds(t *testing.T) {
	t.Parallel()
	settings := object.Key{GroupKind: object.ConfigMap, Namespace: "shop", Name: "settings"}.Stub()
	crd := object.Key{GroupKind: object.CRD, Name: "widgets.example.com"}.Stub()
	step := func(action plan.Action, o object.Object, live plan.Live) []plan.Step {
		return []plan.Step{{Action: action, Object: o, Live: live}}
	}
	hook := func(policy string) plan.HookRun {
		return plan.HookRun{Steps: []plan.HookStep{{
			Hook:  object.Hook{Object: settings, DeletePolicies: []string{policy}},
			Start: plan.Step{Action: plan.Recreate, Object: settings}, Cleanup: plan.Step{Action: plan.Delete, Object: settings},
		}}}
	}
	growing := func(claim plan.Step) plan.Change {
		return plan.Change{Writes: []plan.Step{{Growth: plan.Growth{Steps: []plan.Step{claim}}}}}
	}
	absent, hidden := plan.Live{}, plan.Live{Unread: errors.New("forbidden")}
	for name, c := range map[string]struct {
		change plan.Change
		want   string
	}{
		"a new object":               {plan.Change{Writes: step(plan.Create, settings, absent)}, "get create"},
		"a changed object":           {plan.Change{Writes: step(plan.Update, settings.Keeping(), plan.Live{Object: settings.Unstructured})}, "get patch"},
		"an unchanged object":        {plan.Change{Writes: step(plan.Update, settings, plan.Live{Object: settings.Unstructured})}, "get"},
		"a claim that grows":         {growing(plan.Step{Object: settings}), "get patch"},
		"one that was left small":    {growing(plan.Step{Object: settings, Optional: true}), ""},
		"a deleted object":           {plan.Change{LastDeletes: step(plan.Delete, settings, absent)}, "delete"},
		"a kept object":              {plan.Change{Deletes: step(plan.Keep, settings, absent)}, ""},
		"a hook that is cleaned up":  {plan.Change{Post: hook(object.OnSuccess)}, "get delete create delete"},
		"a hook that is if it fails": {plan.Change{Pre: hook(object.OnFailure)}, "get delete create"},
		"a missing namespace":        {plan.Change{CreateNamespace: step(plan.Create, settings, absent)}, "create"},
		"a hidden namespace":         {plan.Change{CreateNamespace: step(plan.Create, settings, hidden)}, ""},
		"a newer copy in crds/":      {plan.Change{Folder: step(plan.Update, crd, absent)}, ""},
		"a hidden CRD of no API":     {plan.Change{Folder: step(plan.Create, crd, hidden)}, "create"},
	} {
		var verbs []string
		for _, n := range needsOf(c.change, kube.NewCatalog(nil)) {
			verbs = append(verbs, n.verb)
		}
		assert.Equal(t, c.want, strings.Join(verbs, " "), name)
	}
}
