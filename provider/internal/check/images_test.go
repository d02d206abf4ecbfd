package check

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestImages(t *testing.T) {
	asking := func(r *Release) {
		r.Images.Find = func(_ context.Context, image string) error {
			switch image {
			case "app":
				return nil
			case "private":
				return errors.New("it is private")
			}
			return source.ErrNoSuchImage
		}
	}
	using := func(image, workload string) string {
		return strings.Replace(workload, "image: app", "image: '"+image+"'", 1)
	}
	of := func(manifests ...string) scene { return scene{chart: manifests, release: asking} }
	sound := deployment("web", "")
	web := using("app:typo", sound)
	migrate := using("app:typo", job("migrate", ""))
	warns := list(`^warning: .* shop/\w+: its image app:typo can't be pulled: its repository has no such tag.* \[images\]$`)
	byValue := of(inPod(using("app:{{ .Values.a | toString | upper }}", sound), "initContainers: [{name: init, image: 'app:typo'}]"))
	byValue.values = map[string]any{"a": "one"}
	withValue := func(value any) func(*scene) { return func(s *scene) { s.values = map[string]any{"a": value} } }
	building := func(r *Release) {
		asking(r)
		r.Images.Builders = list("build")
	}
	runRows(t, map[string]row{
		"the tag exists":           {scene: of(web), want: warns, twin: withChart(sound)},
		"the check is off":         {scene: of(web), want: warns, twin: withRelease(nil)},
		"it is never pulled":       {scene: of(web), want: warns, twin: withChart(using("app:typo", deployment("web", "imagePullPolicy: Never")))},
		"it is deployed already":   {scene: of(web), want: warns, twin: func(s *scene) { s.deployed = list(scaled(web, "2")) }},
		"the answer is indefinite": {scene: of(web), want: warns, twin: withChart(using("private", sound)), twinWant: list(`^not checked: the image private, since it is private$`)},
		"offline too":              {scene: of(web), want: warns, twin: goOffline, twinWant: warns},
		"an image volume":          {scene: of(inPod(sound, "volumes: [{name: a, image: {reference: 'app:typo'} }]")), want: warns, twin: withChart(sound)},
		"a hook, but not a test":   {scene: of(hook("pre-delete", migrate)), want: warns, twin: withChart(hook("test", migrate))},
		"a hook that had it before": {
			scene: of(hook("pre-install", migrate)), want: warns,
			twin: withRelease(func(r *Release) {
				asking(r)
				r.HooksBefore = []object.Hook{{Object: parse(list(migrate))[0]}}
			}),
		},
		"an unknown image hides no other": {scene: byValue, want: list(`app:ONE`, warns[0]), twin: withValue(draft.Unknown{}), twinWant: warns},
		"a secret one is not asked about": {
			scene: byValue, want: list(`app:ONE`, warns[0]), twin: withValue(draft.Secret{Value: "one"}),
			twinWant: list(warns[0], `^not checked: the images of Deployment shop/web, which depend on a secret$`),
		},
		"what the program builds is judged by the update": {
			scene: scene{chart: list(web), release: building}, want: list(`^not checked: the image app:typo, since .* build may push it first$`),
			twin: func(s *scene) { s.update = true }, twinWant: warns,
		},
	})
}
