package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestWhatTheReleasesOwnFolderMadeMayMoveToItsTemplates(t *testing.T) {
	t.Parallel()
	from := func(chart string, release object.Release) object.Object {
		return config.Annotated(map[string]string{fromChart: chart, object.InstalledBy: release.String(), object.Adoptable: "true"})
	}
	former := object.Release{Namespace: "ns", Name: "former"}
	for name, c := range map[string]struct {
		operation Operation
		live      object.Object
		want      Action
	}{
		"its own":                        {Upgrade, from("app", app), Update},
		"its own, under an earlier name": {Upgrade, from("old", app), Update},
		"its predecessor's":              {Install, from("app", former), Update},
		"shared with a twin":             {Upgrade, from("app", other), Update},
		"a twin's, never shared":         {Install, from("app", other), Refuse},
		"another chart's":                {Upgrade, from("other", other), Refuse},
		"in another's manifest since":    {Upgrade, other.Stamp(from("app", app)), Refuse},
		"nobody's":                       {Upgrade, config, Refuse},
	} {
		request := Request{Operation: c.operation, Predecessor: former, Folder: Folder{Chart: "app"}, Target: attempt(2, config), Live: cluster(c.live)}
		assert.Equal(t, c.want, plan(request).Writes[0].Action, name)
	}
	for release, want := range map[object.Release]Action{app: Update, other: Refuse} {
		live := claim.Annotated(map[string]string{fromChart: "app", object.InstalledBy: release.String()})
		request := Request{Operation: Upgrade, Folder: Folder{Chart: "app"}, Target: attempt(2, claim), Live: cluster(live)}
		assert.Equal(t, want, plan(request).Writes[0].Action, "the data of %s", release)
	}
}

func TestAHookKeepsTheDataThatCameFromTheReleasesFolder(t *testing.T) {
	t.Parallel()
	live := widget.Annotated(map[string]string{fromChart: "app", object.InstalledBy: app.String()})
	c := plan(Request{Operation: Upgrade, Target: attempt(2).hooked(hook(widget, "pre-upgrade")), Live: cluster(live)})
	assert.Equal(t, "update widget", outline(c.Steps()))
}

func TestOnlyObjectsThatNoUninstallLeavesSuggestRecordsElsewhere(t *testing.T) {
	t.Parallel()
	finds := func(live object.Object) bool {
		return plan(Request{Operation: Install, Target: attempt(1, config, crd), Live: cluster(live)}).FindsOwnObjects()
	}
	assert.True(t, finds(app.Stamp(config)))
	for _, live := range []object.Object{config, other.Stamp(config), app.Stamp(config).Keeping(), app.Stamp(crd), terminating(app.Stamp(config))} {
		assert.False(t, finds(live), live)
	}
}
