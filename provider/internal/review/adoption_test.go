package review_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func TestWhichNamesTakeOwnershipMayHaveMeant(t *testing.T) {
	t.Parallel()
	for names, want := range map[[2]string]string{
		{"cache", "cache-3a2d7ac4"}:          "beside cache-3a2d7ac4. To adopt that, set `name: cache-3a2d7ac4`",
		{"cache-11111111", "cache-3a2d7ac4"}: "beside",
		{"cache", "cache-1735689600"}:        "beside",
		{"cache", "shop-cache"}:              "beside",
		{"grafna", "grafana"}:                "beside",
		{"cache", "cache"}:                   "",
		{"cache", "cache-exporter"}:          "",
		{"cache", "queue-3a2d7ac4"}:          "",
		{"cache1", "cache2"}:                 "",
		{"cache-a", "cache-b"}:               "",
		{"api", "app"}:                       "",
	} {
		c := plan.Change{Request: plan.Request{Release: object.Release{Namespace: "shop", Name: names[0]}}}
		risks := review.Masks{Texts: &redact.Set{}}.MissedAdoption(c, []object.Release{{Namespace: "shop", Name: names[1]}})
		assertSays(t, want, ofKind(review.NothingAdopted, risks), names[0]+" beside "+names[1])
	}
}

func TestWhichNamespacesTakeOwnershipMayHaveMeant(t *testing.T) {
	t.Parallel()
	c := plan.Change{Request: plan.Request{Release: object.Release{Namespace: "default", Name: "cache"}}}
	dev, prod := object.Release{Namespace: "dev", Name: "cache"}, object.Release{Namespace: "prod", Name: "cache"}
	for want, others := range map[string][]object.Release{
		"the one in namespace prod. To adopt that, set `namespace: prod`": {prod},
		"To adopt one, set `namespace`":                                   {prod, dev},
		"set `name: cache-3a2d7ac4`":                                      {prod, {Namespace: "default", Name: "cache-3a2d7ac4"}},
		"":                                                                {{Namespace: "prod", Name: "cache-3a2d7ac4"}},
	} {
		risks := review.Masks{Texts: &redact.Set{}}.MissedAdoption(c, others)
		assertSays(t, want, ofKind(review.NothingAdopted, risks), want)
	}
}

func TestAnInstallAdoptsNothingUnlessItFindsAnObject(t *testing.T) {
	t.Parallel()
	settings := of("ConfigMap", "data: {}")
	namespace := of("Namespace", "spec: {}")
	service := of("Service", "spec: {}")
	var owner object.Release
	adoptsNothing := func(takeOwnership bool, live string) bool {
		request := plan.Request{
			Operation: plan.Install, Release: home, Policy: plan.Policy{TakeOwnership: takeOwnership},
			Target: plan.Revision{Number: 1, Objects: parse(t, settings+namespace+service)}, Live: map[object.Key]plan.Live{},
		}
		for _, o := range parse(t, live) {
			if owner.Name != "" {
				o = owner.Stamp(o)
			}
			request.Live[o.Key()] = plan.Live{Object: o.Unstructured}
		}
		return review.AdoptsNothing(plan.Make(request))
	}
	assert.True(t, adoptsNothing(true, ""))
	assert.True(t, adoptsNothing(true, namespace))
	assert.False(t, adoptsNothing(true, settings))
	assert.False(t, adoptsNothing(false, ""))

	owner = object.Release{Namespace: home.Namespace, Name: "other"}
	assert.True(t, adoptsNothing(true, settings), "it shares one object with another release, and makes a second of the other")
	assert.False(t, adoptsNothing(true, settings+service), "all that release's objects move here")
	owner = home
	assert.False(t, adoptsNothing(true, settings))
}
