package review_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

var home = object.Release{Namespace: "shop", Name: "app"}

func parse(t *testing.T, manifest string) []object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("test", manifest))
	require.NoError(t, err)
	return objects
}

// of writes an object called x, whose fields are the inside of a YAML map.
func of(kind, fields string) string {
	group := map[string]string{
		"Deployment": "apps/", "StatefulSet": "apps/", "CronJob": "batch/", "CustomResourceDefinition": "apiextensions.k8s.io/", "Widget": "example.com/",
		"Role": "rbac.authorization.k8s.io/", "ClusterRole": "rbac.authorization.k8s.io/", "RoleBinding": "rbac.authorization.k8s.io/",
		"Ingress": "networking.k8s.io/", "NetworkPolicy": "networking.k8s.io/", "HTTPRoute": "gateway.networking.k8s.io/",
	}[kind]
	if !strings.HasPrefix(fields, "metadata") {
		fields = "metadata: {name: x}, " + fields
	}
	return "{apiVersion: " + group + "v1, kind: " + kind + ", " + fields + "}\n---\n"
}

// pod writes a Deployment with more fields for its pod and for its container.
func pod(fields, container string) string {
	return of("Deployment", "spec: {template: {spec: {containers: [{name: c, "+container+"}], "+fields+"}}}")
}

// upgrade describes the step from one manifest to another, on a cluster that holds live, or else the first.
func upgrade(t *testing.T, r review.Review, before, after, live string) *review.Release {
	t.Helper()
	request := plan.Request{
		Operation: plan.Upgrade, Release: home, Live: map[object.Key]plan.Live{},
		InEffect: []plan.Revision{{Number: 1, Objects: parse(t, before), Deployed: true}}, Target: plan.Revision{Number: 2, Objects: parse(t, after)},
	}
	for _, o := range parse(t, cmp.Or(live, before)) {
		request.Live[o.Key()] = plan.Live{Object: home.Stamp(o).Unstructured}
	}
	r.Change = plan.Make(request)
	r.Masks.Texts = cmp.Or(r.Masks.Texts, &redact.Set{})
	release := &review.Release{}
	r.Describe(release)
	return release
}
