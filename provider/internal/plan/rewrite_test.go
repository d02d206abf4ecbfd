package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// podTemplate has one container, with more entries for that and for the pod.
func podTemplate(container, pod string) object.Object {
	o := with(stub("PodTemplate ns/web"), "template: {spec: {containers: [{name: main, "+container+"}], "+pod+"}}")
	o.SetAPIVersion("v1")
	return o
}

// storedAs returns an object as the server holds it, with one manager of some fields.
func storedAs(manager, fields string, o object.Object) object.Object {
	o = app.Stamp(validate.Normalized(o))
	entry := with(config, "entry: {manager: "+manager+", fieldsV1: "+fields+"}").Object["entry"]
	object.Field[map[string]any](o.Object, "metadata")["managedFields"] = []any{entry}
	return o
}

func TestWhatAdmissionRewroteIsNoChange(t *testing.T) {
	t.Parallel()
	const fields = `{'f:template': {'f:spec': {'f:tolerations': {}, 'f:hostname': {}, 'f:containers': {'k:{"name":"main"}': {
		'f:name': {}, 'f:image': {}, 'f:resources': {'f:requests': {'f:cpu': {}}}, 'f:env': {'k:{"name":"A"}': {'f:name': {}}, 'k:{"name":"B"}': {'f:name': {}}}}}}}}`
	cpu := func(amount string) object.Object { return podTemplate("resources: {requests: {cpu: "+amount+"}}", "") }
	tolerating := func(items string) object.Object { return podTemplate("", "tolerations: ["+items+"]") }
	small, raised := cpu("100m"), cpu("250m")
	const request = "containers[main].resources.requests.cpu"
	for name, c := range map[string]struct {
		// The chart has before, which a failed revision changed to failed, and now has wanted.
		before, failed, wanted, live object.Object
		manager, want                string
	}{
		"a raised request":           {before: small, live: raised, want: request},
		"another registry":           {before: podTemplate("image: a:1", ""), live: podTemplate("image: mirror/a:1", ""), want: "containers[main].image"},
		"a list that is owned whole": {before: tolerating("{key: a}"), live: tolerating("{key: a}, {key: b}"), want: "tolerations"},
		"a removed field":            {before: podTemplate("", "hostname: a"), live: podTemplate("", ""), want: "hostname"},
		"a removed item":             {before: podTemplate("env: [{name: A}, {name: B}]", ""), live: podTemplate("env: [{name: B}]", ""), want: "containers[main].env[A]"},
		"a failed revision's too":    {before: small, failed: small, live: raised, want: request},

		"another spelling":            {before: cpu("0.25"), live: raised},
		"a person's edit":             {before: small, live: raised, manager: "kubectl-edit"},
		"a person's removal":          {before: podTemplate("", "subdomain: a"), live: podTemplate("", "")},
		"the chart's change":          {before: small, wanted: cpu("200m"), live: raised},
		"the chart's change, in part": {before: tolerating("{key: a}"), wanted: tolerating("{key: c}"), live: tolerating("{key: a}, {key: b}")},
		"a failed revision's value":   {before: small, failed: raised, live: raised},
	} {
		t.Run(name, func(t *testing.T) {
			if c.wanted.Unstructured == nil {
				c.wanted = c.before
			}
			if c.manager == "" {
				c.manager = object.FieldManager
			}
			live := storedAs(c.manager, fields, c.live)
			noted := []string{"template.spec." + c.want}
			stepWith := func(admitted object.Object) Step {
				request := Request{Operation: Upgrade, InEffect: []Revision{deployed(c.before)}, Target: attempt(3, c.wanted), Live: cluster(live)}
				request.Admitted = map[object.Key]object.Object{live.Key(): admitted}
				request.Rewritten = map[string][]string{live.Key().ID(): noted}
				if c.failed.Unstructured != nil {
					request.InEffect = append(request.InEffect, attempt(2, c.failed))
				}
				return plan(request).Writes[0]
			}
			template := func(o object.Object) any { return validate.Normalized(o).Object["template"] }

			unasked := stepWith(object.Object{})
			assert.Equal(t, c.want, strings.TrimPrefix(strings.Join(unasked.Rewritten(), " "), "template.spec."))
			assert.Equal(t, template(c.wanted), template(unasked.Merged().Object), "the chart's values are sent")
			assert.True(t, unasked.Writes(), "only the server's word spares a write")
			if c.want == "" {
				assert.Equal(t, template(c.wanted), template(unasked.Expected().Object))
				return
			}
			assert.Equal(t, template(live), template(unasked.Expected().Object))
			assert.False(t, stepWith(live).Writes())

			undone := stepWith(validate.Normalized(unasked.Merged().Object))
			assert.Equal(t, template(c.wanted), template(undone.Expected().Object))
			assert.True(t, undone.Writes())

			noted = []string{"template.spec.other"}
			assert.Equal(t, template(c.wanted), template(stepWith(object.Object{}).Expected().Object), "nothing says that it was a webhook")
			assert.Equal(t, template(live), template(stepWith(live).Expected().Object), "a dry run says so")
		})
	}
}

func TestAChangeBesideARewriteIsWritten(t *testing.T) {
	t.Parallel()
	const fields = `{'f:template': {'f:spec': {'f:containers': {'k:{"name":"main"}': {'f:name': {}, 'f:image': {}}}}}}`
	before := podTemplate("image: a:1", "")
	step := plan(Request{
		Operation: Upgrade, InEffect: []Revision{deployed(before)}, Target: attempt(2, podTemplate("image: a:1", "hostname: b")),
		Live:     cluster(storedAs("helm", fields, podTemplate("image: mirror/a:1", ""))),
		Admitted: map[object.Key]object.Object{before.Key(): podTemplate("image: mirror/a:1", "hostname: b")},
	}).Writes[0]
	assert.True(t, step.Writes())
	assert.Equal(t, validate.Normalized(podTemplate("image: mirror/a:1", "hostname: b")).Object["template"], step.Expected().Object.Object["template"])
}
