package admission

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var standards = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // The library's own checks are well formed.
	return evaluator
})

// A server's configuration may have other defaults, and exemptions. Nothing in the API shows them.
var (
	privileged = api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	unlabelled = api.Policy{Enforce: privileged, Audit: privileged, Warn: privileged}
)

func checkPodSecurity(r *request) {
	if !r.isNewPod() || r.namespace == nil {
		return
	}
	levels, _ := api.PolicyToEvaluate(r.namespace.Labels, unlabelled) // The server too takes a bad label for the strictest.
	if levels.Enforce.Level == api.LevelPrivileged && levels.Warn.Level == api.LevelPrivileged {
		return
	}
	pod, ok := r.typed().(*corev1.Pod)
	if !ok {
		return
	}
	if r.meetsConstraints() {
		filled := filledIn(pod)
		if violations(r, pod, levels.Enforce) != "" && violations(r, filled, levels.Enforce) == "" {
			r.NotChecked = append(r.NotChecked, "whether "+constraints+" fill in what Pod Security wants")
		}
		pod = filled
	}
	by := append([]object.Key{r.namespaceKey()}, r.mutators...)
	if forbidden := violations(r, pod, levels.Enforce); forbidden != "" {
		f := r.fault(validate.PodSecurity, by,
			"namespace %s enforces the Pod Security level %s, which forbids: %s", r.namespace.Name, levels.Enforce.Level, forbidden)
		f.Explicit = violations(r, filledIn(pod), levels.Enforce) != ""
		f.Privileged = violations(r, pod, api.LevelVersion{Level: api.LevelBaseline, Version: levels.Enforce.Version}) != ""
		r.Faults = append(r.Faults, f)
	} else if forbidden := violations(r, pod, levels.Warn); forbidden != "" {
		f := r.fault(validate.PodSecurity, by,
			"namespace %s warns at the Pod Security level %s, which forbids: %s", r.namespace.Name, levels.Warn.Level, forbidden)
		f.Warning = true
		f.Echo = true
		r.Faults = append(r.Faults, f)
	}
}

func violations(r *request, pod *corev1.Pod, level api.LevelVersion) string {
	if level.Level == api.LevelPrivileged {
		return ""
	}
	// The standards grow with Kubernetes, and a server knows none later than its own.
	if served := api.MajorMinorVersion(1, r.Server.Minor); r.Server.Minor > 0 && served.Older(level.Version) {
		level.Version = served
	}
	if result := policy.AggregateCheckResults(standards().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		return result.ForbiddenDetail()
	}
	return ""
}

// checkSecurityLabels refuses a Namespace whose level is misspelt, unless it was so before.
func checkSecurityLabels(r *request) {
	if r.Kind() != object.Namespace {
		return
	}
	_, errs := api.PolicyToEvaluate(r.GetLabels(), unlabelled)
	if r.Old != nil {
		if _, before := api.PolicyToEvaluate(r.Old.GetLabels(), unlabelled); len(before) > 0 {
			return
		}
	}
	for _, err := range errs {
		f := r.fault(validate.PodSecurity, nil, "%s", err.Detail)
		f.Path = err.Field
		r.Faults = append(r.Faults, f)
	}
}
