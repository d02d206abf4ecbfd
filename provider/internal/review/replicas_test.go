package review_test

import (
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

func TestReplicasGoingToZero(t *testing.T) {
	t.Parallel()
	web := func(spec string) string { return of("Deployment", "spec: {"+spec+"}") }
	custom := func(spec string) string { return of("Widget", "spec: {"+spec+"}") }
	hpa := func(spec string) string {
		return "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: x}, spec: {scaleTargetRef: {kind: Deployment, name: x}, " + spec + "}}\n---\n"
	}
	waker := custom("scaleTargetRef: {name: x}")
	for name, c := range map[string]struct{ before, after, live, want string }{
		"from two":                {before: web("replicas: 2"), after: web("replicas: 0"), want: "Deployment x has replicas: 2, and goes to 0, which stops all its pods. Unless"},
		"from the default":        {before: web(""), after: web("replicas: 0"), want: "has replicas: 1"},
		"a custom workload":       {before: custom("replicas: 3"), after: custom("replicas: 0"), want: "Widget x has replicas: 3"},
		"to one":                  {before: web("replicas: 2"), after: web("replicas: 1")},
		"already none":            {before: web("replicas: 0"), after: web("replicas: 0, paused: true")},
		"already none by hand":    {before: web("replicas: 2"), after: web("replicas: 0"), live: web("replicas: 0")},
		"new":                     {after: web("replicas: 0")},
		"left to an autoscaler":   {before: web("replicas: 2"), after: web("") + hpa("")},
		"one that wakes it":       {before: web("replicas: 2") + waker, after: web("replicas: 0") + waker},
		"one whose minimum is 0":  {before: web("replicas: 2"), after: web("replicas: 0") + hpa("minReplicas: 0")},
		"one that stops with it":  {before: web("replicas: 2") + hpa(""), after: web("replicas: 0") + hpa(""), want: "and its autoscaler too"},
		"one aimed at some other": {before: web("replicas: 2"), after: web("replicas: 0") + custom("scaleTargetRef: {name: other}"), want: "goes to 0"},
	} {
		assertSays(t, c.want, ofKind(review.ScaleToZero, upgrade(t, review.Review{}, c.before, c.after, c.live).Risks), name)
	}
	assertSays(t, "risks, where the old side is not known: Deployment x", offline(t, review.Review{}, web("replicas: 2"), web("replicas: 0")).NotChecked, "offline")
}
