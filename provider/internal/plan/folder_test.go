package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAFolderChangesOnlyTheCRDsThatAreItsToChange(t *testing.T) {
	t.Parallel()
	folder := Folder{Chart: "app", Version: "2.0.0", Objects: []object.Object{crd}}
	from := func(chart, version string) object.Object {
		return crd.Annotated(map[string]string{fromChart: chart, fromVersion: version})
	}
	always, never := Policy{CRDs: CRDPolicy{Upgrade: Always}}, Policy{CRDs: CRDPolicy{Upgrade: Never}}
	for name, c := range map[string]struct {
		live   object.Object
		policy Policy
		want   Action
	}{
		"absent":                    {config, never, Create},
		"an older version's":        {from("app", "1.9.0"), Policy{}, Update},
		"an older version's, never": {from("app", "1.9.0"), never, Keep},
		"a newer version's":         {from("app", "10.0.0"), Policy{}, Keep},
		"another chart's":           {from("other", "1.0.0"), Policy{}, Keep},
		"another chart's, always":   {from("other", "1.0.0"), always, Update},
		"another release's, always": {other.Stamp(crd), always, Keep},
		"from our own templates":    {app.Stamp(crd), Policy{}, Update},
		"unmarked":                  {crd, Policy{}, Keep},
		"unmarked, adopted":         {crd, Policy{TakeOwnership: true}, Update},
		"identical":                 {crd.Annotated(map[string]string{fromDigest: object.Digest(crd.Object)}), always, None},
	} {
		assert.Equal(t, c.want, PlanFolder(Request{Release: app, Folder: folder, Live: cluster(c.live), Policy: c.policy})[0].Action, name)
	}
}

func TestAnUninstallDeletesAFolderOnlyIfToldToAndIfItWroteItLast(t *testing.T) {
	t.Parallel()
	by := func(release object.Release) object.Object {
		return crd.Annotated(map[string]string{object.InstalledBy: release.String()})
	}
	for name, c := range map[string]struct {
		live         object.Object
		policy, want string
	}{
		"by default":        {by(app), "", ""},
		"always":            {by(app), Always, "delete widgets.example.com"},
		"another release's": {by(other), Always, ""},
	} {
		request := Request{Operation: Uninstall, Folder: Folder{Objects: []object.Object{crd}}, Live: cluster(c.live), Policy: Policy{CRDs: CRDPolicy{Delete: c.policy}}}
		assert.Equal(t, c.want, outline(plan(request).Steps()), name)
	}
}

func TestOnlyANewCRDWithANewInstanceIsNeededFirst(t *testing.T) {
	t.Parallel()
	definition := with(crd, "spec: {group: example.com, names: {kind: Widget}}")
	for name, c := range map[string]struct {
		folder, write Step
		needed        int
	}{
		"both new":        {Step{Object: definition, Action: Create}, Step{Object: widget, Action: Create}, 1},
		"an old CRD":      {Step{Object: definition, Action: Update}, Step{Object: widget, Action: Create}, 0},
		"another kind":    {Step{Object: definition, Action: Create}, Step{Object: config, Action: Create}, 0},
		"no CRD in crds/": {Step{Object: config, Action: Create}, Step{Object: widget, Action: Create}, 0},
	} {
		needed, rest := Change{Folder: []Step{c.folder}, Writes: []Step{c.write}}.FolderByNeed()
		assert.Len(t, needed, c.needed, name)
		assert.Len(t, rest, 1-c.needed, name)
	}
}
