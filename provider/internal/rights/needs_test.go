package rights

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestNeeds(t *testing.T) {
	t.Parallel()
	settings := object.Key{GroupKind: object.ConfigMap, Namespace: "shop", Name: "settings"}.Stub()
	crd := object.Key{GroupKind: object.CRD, Name: "widgets.example.com"}.Stub()
	step := func(action change.Action, o object.Object, live change.Live) []change.Step {
		return []change.Step{{Action: action, Object: o, Live: live}}
	}
	hook := func(policy string) change.HookRun {
		return change.HookRun{Steps: []change.HookStep{{
			Hook:  object.Hook{Object: settings, DeletePolicies: []string{policy}},
			Start: change.Step{Action: change.Recreate, Object: settings}, Cleanup: change.Step{Action: change.Delete, Object: settings},
		}}}
	}
	absent, hidden := change.Live{}, change.Live{Unread: errors.New("forbidden")}
	for name, c := range map[string]struct {
		change change.Change
		want   string
	}{
		"a new object":               {change.Change{Writes: step(change.Create, settings, absent)}, "get create"},
		"a changed object":           {change.Change{Writes: step(change.Update, settings.Keeping(), change.Live{Object: settings.Unstructured})}, "get patch"},
		"an unchanged object":        {change.Change{Writes: step(change.Update, settings, change.Live{Object: settings.Unstructured})}, "get"},
		"a deleted object":           {change.Change{LastDeletes: step(change.Delete, settings, absent)}, "delete"},
		"a kept object":              {change.Change{Deletes: step(change.Keep, settings, absent)}, ""},
		"a hook that is cleaned up":  {change.Change{Post: hook(object.OnSuccess)}, "get delete create delete"},
		"a hook that is if it fails": {change.Change{Pre: hook(object.OnFailure)}, "get delete create"},
		"a missing namespace":        {change.Change{CreateHome: step(change.Create, settings, absent)}, "create"},
		"a hidden namespace":         {change.Change{CreateHome: step(change.Create, settings, hidden)}, ""},
		"a newer copy in crds/":      {change.Change{Folder: step(change.Update, crd, absent)}, ""},
		"a hidden CRD of no API":     {change.Change{Folder: step(change.Create, crd, hidden)}, "create"},
	} {
		var verbs []string
		for _, n := range needsOf(c.change, kube.NewCatalog(nil)) {
			verbs = append(verbs, n.verb)
		}
		assert.Equal(t, c.want, strings.Join(verbs, " "), name)
	}
}
