package validate

import (
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *report) workload(replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, claims []corev1.PersistentVolumeClaim) {
	if replicas != nil {
		r.reject(apivalidation.ValidateNonnegativeField(int64(*replicas), specPath.Child("replicas"))...)
	}
	// The server tolerates a bad value in an expression that it already holds.
	lenient := metavalidation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: true}
	r.reject(metavalidation.ValidateLabelSelector(selector, lenient, specPath.Child("selector"))...)
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		r.reject(field.Required(specPath.Child("selector"), ""))
	} else if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		r.fail("spec.template.metadata.labels", "do not match spec.selector")
	}
	r.template(specPath.Child("template"), template, claims)
}

func (r *report) job(path *field.Path, spec *batchv1.JobSpec) {
	policyPath := path.Child("template", "spec", "restartPolicy")
	if policy := spec.Template.Spec.RestartPolicy; policy == "" {
		r.reject(field.Required(policyPath, `must be "Never" or "OnFailure"`))
	} else {
		oneOf(r, policyPath, policy, "Never", "OnFailure")
	}
	r.template(path.Child("template"), &spec.Template, nil)
}

// schedule uses the API server's own parser, whose errors quote parts of the value and so are not passed on.
func (r *report) schedule(path *field.Path, schedule string) {
	switch {
	case schedule == "":
		r.reject(field.Required(path, ""))
	case strings.Contains(schedule, "TZ="):
		r.warn(path.String(), "a new CronJob can't have a time zone here since Kubernetes 1.29: use spec.timeZone")
	default:
		if _, err := cron.ParseStandard(schedule); err != nil {
			r.reject(field.Invalid(path, schedule, `must be five cron fields, such as "30 2 * * 1", or a name such as "@daily"`))
		}
	}
}

func (r *report) template(path *field.Path, template *corev1.PodTemplateSpec, claims []corev1.PersistentVolumeClaim) {
	r.reject(metavalidation.ValidateLabels(template.Labels, path.Child("metadata", "labels"))...)
	r.reject(apivalidation.ValidateAnnotations(template.Annotations, path.Child("metadata", "annotations"))...)
	r.pod(path.Child("spec"), &template.Spec, claims)
}

// pod checks a pod's spec; claims are a StatefulSet's templates, which its pods mount like volumes.
func (r *report) pod(path *field.Path, spec *corev1.PodSpec, claims []corev1.PersistentVolumeClaim) {
	volumes := map[string]bool{}
	for _, volume := range spec.Volumes {
		volumes[volume.Name] = true
	}
	for _, claim := range claims {
		volumes[claim.Name] = true
	}
	if len(spec.Containers) == 0 {
		r.reject(field.Required(path.Child("containers"), ""))
	}
	names := map[string]bool{}
	check := func(path *field.Path, containers []corev1.Container) {
		for i := range containers {
			r.uniqueName(path.Index(i).Child("name"), containers[i].Name, names, validation.IsDNS1123Label)
			r.container(path.Index(i), &containers[i], volumes)
		}
	}
	check(path.Child("containers"), spec.Containers)
	check(path.Child("initContainers"), spec.InitContainers)
}

func (r *report) container(path *field.Path, c *corev1.Container, volumes map[string]bool) {
	if c.Image == "" {
		r.reject(field.Required(path.Child("image"), ""))
	}
	oneOf(r, path.Child("imagePullPolicy"), c.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	names := map[string]bool{}
	for i, port := range c.Ports {
		path := path.Child("ports").Index(i)
		if port.Name != "" {
			r.uniqueName(path.Child("name"), port.Name, names, validation.IsValidPortName)
		}
		r.port(path.Child("containerPort"), port.ContainerPort)
		oneOf(r, path.Child("protocol"), port.Protocol, "SCTP", "TCP", "UDP")
	}
	for i, env := range c.Env {
		if env.Name == "" {
			r.reject(field.Required(path.Child("env").Index(i).Child("name"), ""))
		}
		if env.Value != "" && env.ValueFrom != nil {
			r.fail(path.Child("env").Index(i).String(), "may have value or valueFrom, not both")
		}
	}
	for i, mount := range c.VolumeMounts {
		if !volumes[mount.Name] {
			r.reject(field.Required(path.Child("volumeMounts").Index(i).Child("name"), "the pod has no volume"+r.quote(mount.Name)))
		}
	}
	for name, request := range c.Resources.Requests {
		// The server rounds both up to a thousandth before it compares them.
		if limit, ok := c.Resources.Limits[name]; ok && request.Cmp(limit) > 0 && request.MilliValue() != limit.MilliValue() {
			r.fail(path.Child("resources", "requests").Key(string(name)).String(), "must not be more than the limit")
		}
	}
}
