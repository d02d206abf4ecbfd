package skeleton_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/skeleton"
)

func parse(t *testing.T, manifest string) object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("test", manifest))
	require.NoError(t, err)
	return objects[0]
}

func pod(container string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: c, " + container + "}]}}"
}

func widget(spec string) string {
	return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: x}, spec: {" + spec + "}}"
}

func TestASkeletonHasNoFreeTextAndIsRestoredByItsObject(t *testing.T) {
	t.Parallel()
	for _, manifest := range []string{
		"{apiVersion: v1, kind: Secret, metadata: {name: x}, stringData: {a: hunter2}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: x, annotations: {a: hunter2}}, data: {name: hunter2}}",
		pod("args: [hunter2], command: [hunter2], env: [{name: A, value: hunter2}], ports: [{containerPort: 80}]"),
		pod("livenessProbe: {httpGet: {httpHeaders: [{name: A, value: hunter2}]}}"),
		widget("size: 1, login: {password: hunter2}, token: hunter2"),
	} {
		o := parse(t, manifest)
		s := skeleton.Of(o)
		assert.NotRegexp(t, "hunter2|aHVudGVyMg", string(s))
		assert.True(t, skeleton.HasGaps(skeleton.Restore(s).Object), manifest)
		assert.Equal(t, object.AsStored(o).Object, skeleton.Restore(s, o).Object)
	}
	assert.Nil(t, skeleton.Restore(nil).Unstructured)
}

func TestAnInferredOldSideShowsNoTextOfItsOwn(t *testing.T) {
	t.Parallel()
	old := skeleton.Evidence{Again: parse(t, pod("image: old, args: [hunter2, same]")), Next: parse(t, pod("image: new, args: [b, same]"))}.Infer()
	assert.Regexp(t, `args:\[LeftOut/\w+ same\] image:old`, fmt.Sprint(old.Object.Object))
	assert.True(t, old.Assumed)
}

func TestRecall(t *testing.T) {
	t.Parallel()
	gaps := regexp.MustCompile(`LeftOut/\w+`)
	for name, c := range map[string]struct {
		deployed, again, next, want string
		generated, lookedUp         []string
		doubt                       skeleton.Doubt
		assumed                     bool
	}{
		"an edited field is known": {deployed: pod("image: a"), again: pod("image: b"), next: pod("image: b"), want: pod("image: a")},
		"an edited text is known to differ": {
			deployed: pod("args: [a, same]"), again: pod("args: [b, same]"), next: pod("args: [b, same]"), want: pod("args: [gap, same]"),
		},
		"a text comes from the old values": {deployed: pod("args: [a]"), again: pod("args: [a]"), next: pod("args: [b]"), want: pod("args: [a]")},
		"a generated text is no change": {
			deployed: pod("image: a, args: [a]"), again: pod("image: a, args: [b]"), next: pod("image: b, args: [c]"),
			generated: []string{"spec.containers[c].args[0]"}, want: pod("image: a, args: [c]"), assumed: true,
		},
		"one text came from a Secret, and another is edited": {
			deployed: pod("args: [found, a]"), again: pod("args: [missed, b]"), next: pod("args: [missed, b]"),
			lookedUp: []string{"spec.containers[c].args[0]"}, want: pod("args: [missed, gap]"), assumed: true,
		},
		"a text may come from a ConfigMap, and a field is edited": {
			deployed: pod("image: a, args: [a]"), again: pod("image: b, args: [b]"), next: pod("image: b, args: [b]"),
			doubt: skeleton.DoubtsFreeText, want: pod("image: a, args: [b]"), assumed: true,
		},
		"what only the cluster adds or takes away is no change": {
			deployed: pod("image: a, env: [{name: FOUND}]"), again: pod("image: a, env: [{name: MISSED}], tty: true"),
			next: pod("image: b, env: [{name: MISSED}], tty: true"), doubt: skeleton.DoubtsAll,
			want: pod("image: a, env: [{name: MISSED}], tty: true"), assumed: true,
		},
		"a doubted text that the values change": {
			deployed: pod("args: [found-1]"), again: pod("args: [missed-1]"), next: pod("args: [missed-2]"), doubt: skeleton.DoubtsAll, want: pod("args: [gap]"),
		},
		"the inside of a custom resource's field is not known": {
			deployed: widget("size: 1, parts: {image: a}"), again: widget("size: 2, parts: {image: a, b: c}"), next: widget("size: 2, parts: {image: a, b: c}"),
			want: widget("size: 1, parts: {image: a, b: c}"), assumed: true,
		},
	} {
		old := skeleton.Evidence{
			Skeleton: skeleton.Of(parse(t, c.deployed)), Again: parse(t, c.again), Next: parse(t, c.next),
			Generated: c.generated, LookedUp: c.lookedUp, Doubt: c.doubt,
		}.Recall()
		got, err := json.Marshal(old.Object.Object)
		require.NoError(t, err)
		assert.Equal(t, parse(t, c.want).Object, parse(t, gaps.ReplaceAllString(string(got), "gap")).Object, name)
		assert.Equal(t, c.assumed, old.Assumed, name)
	}
}
