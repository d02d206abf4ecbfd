package chain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAnUninstallThatMayNotBeMeantIsRefused(t *testing.T) {
	t.Parallel()
	losing := func(id string, contents ...object.Key) change.Change {
		o := object.ParseID(id).Stub()
		return change.Change{Deletes: []change.Step{{Action: change.Delete, Object: o, Declared: o, LosesData: true, Contents: contents}}}
	}
	const crdID, seen = "CustomResourceDefinition.apiextensions.k8s.io a.b", 10
	claim, nothing := losing("PersistentVolumeClaim ns/data"), change.Change{}
	set := object.ParseID("StatefulSet.apps ns/db").Stub()
	set.Object["spec"] = map[string]any{"volumeClaimTemplates": []any{map[string]any{}}}
	stranding := change.Change{Deletes: []change.Step{{Action: change.Delete, Object: set, Declared: set}}}
	old := Member{Resource: "old", Name: "old", Release: object.Release{Namespace: "ns", Name: "old"}, Likeness: "same"}
	renamed := object.Release{Namespace: "ns", Name: "new"}
	for name, c := range map[string]struct {
		members   []Member
		uninstall change.Change
		refusal   string
	}{
		"a destroy":                       {nil, claim, ""},
		"beside an older Chart":           {[]Member{{Added: seen - 1}}, claim, ""},
		"beside one that it has met":      {[]Member{{Added: seen, Likeness: "same"}}, claim, ""},
		"beside one that failed":          {[]Member{{Failed: true}}, claim, "may be meant to take over"},
		"no data, beside one that failed": {[]Member{{Failed: true}}, nothing, ""},
		"as another arrives":              {[]Member{{Added: seen - 1}, {Added: seen + 1}}, claim, "aliases"},
		"as another arrives, allowed":     {[]Member{{Added: seen + 1, AllowDestructive: true}}, claim, ""},
		"no data, as another arrives":     {[]Member{{Added: seen + 1, Likeness: "other"}}, nothing, ""},
		"no data, as its double arrives":  {[]Member{{Added: seen + 1, Likeness: "same"}}, nothing, "aliases"},
		"no data, as another fails":       {[]Member{{Added: seen + 1, Failed: true}}, nothing, "aliases"},
		"named as an alias":               {[]Member{{Aliases: []string{"old"}}}, nothing, "release of its own"},
		"leaving claims behind":           {[]Member{{Added: seen + 1}}, stranding, "StatefulSet ns/db"},
		"replaced under its name":         {[]Member{{Resource: "old", Release: old.Release}, {Added: seen + 1}}, claim, ""},
		"replaced, and that failed":       {[]Member{{Resource: "old", Release: old.Release, Failed: true}}, claim, "replacement failed"},
		"replaced under another name":     {[]Member{{Resource: "old", Release: renamed}}, claim, "allowDestructiveReplace"},
		"under another name, allowed":     {[]Member{{Resource: "old", Release: renamed, AllowDestructive: true}}, claim, ""},
		"under another name, unused CRD":  {[]Member{{Resource: "old", Release: renamed}}, losing(crdID), ""},
		"under another name, a CRD's use": {[]Member{{Resource: "old", Release: renamed}}, losing(crdID, object.ParseID("A.b ns/theirs")), "A ns/theirs"},
	} {
		err := Departure{Member: old, Seen: seen, Members: c.members}.Allows(c.uninstall)
		if c.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.refusal, name)
		}
	}
}
