package validate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var specPath = field.NewPath("spec")

// BuiltIn checks an object of one of Kubernetes' own kinds: its types, its metadata and the commonest mistakes in its
// spec. It says nothing about a kind that it doesn't know, CustomResourceDefinition included; see CRD.
func BuiltIn(o object.Object) []Fault {
	typed := newBuiltIn(o.GroupVersionKind())
	if typed == nil {
		return nil
	}
	r := &report{of: o}
	r.decode(nil, o.Object, typed)
	// A value of the wrong type was left empty, and would be reported again as missing.
	decoded := !r.failed()
	if decoded || typed.GetName() != "" {
		r.metadata(typed, nameRule(o.Kind()))
	}
	if decoded {
		r.semantics(typed)
	}
	return r.sorted()
}

// newBuiltIn returns an empty Go value for the kind, or nil.
func newBuiltIn(kind schema.GroupVersionKind) metav1.Object {
	if kind == object.APIService.WithVersion("v1") {
		return &apiService{}
	}
	empty, err := scheme.Scheme.New(kind)
	if err != nil {
		return nil
	}
	typed, _ := empty.(metav1.Object)
	return typed
}

// apiService spares us a dependency on kube-aggregator.
type apiService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Service *struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			Port      int32  `json:"port"`
		} `json:"service"`
		Group                 string `json:"group"`
		Version               string `json:"version"`
		InsecureSkipTLSVerify bool   `json:"insecureSkipTLSVerify"`
		CABundle              []byte `json:"caBundle"`
		GroupPriorityMinimum  int32  `json:"groupPriorityMinimum"`
		VersionPriority       int32  `json:"versionPriority"`
	} `json:"spec"`
	Status map[string]any `json:"status"`
}

func (r *report) semantics(typed metav1.Object) {
	switch o := typed.(type) {
	case *appsv1.Deployment:
		r.workload(o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template, nil)
	case *appsv1.ReplicaSet:
		r.workload(o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template, nil)
	case *appsv1.DaemonSet:
		r.workload(nil, o.Spec.Selector, &o.Spec.Template, nil)
	case *appsv1.StatefulSet:
		r.workload(o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template, o.Spec.VolumeClaimTemplates)
	case *batchv1.Job:
		r.job(specPath, &o.Spec)
		if o.Spec.ManualSelector == nil || !*o.Spec.ManualSelector {
			r.nameLength(o.Name, 63) // It becomes a label of the Job's pods.
		}
	case *batchv1.CronJob:
		r.job(specPath.Child("jobTemplate", "spec"), &o.Spec.JobTemplate.Spec)
		r.nameLength(o.Name, 52)
		r.schedule(specPath.Child("schedule"), o.Spec.Schedule)
	case *corev1.PersistentVolumeClaim:
		r.claim(&o.Spec)
	case *corev1.Pod:
		r.pod(specPath, &o.Spec, nil)
	case *corev1.Service:
		r.service(&o.Spec)
	case *corev1.ConfigMap:
		dataKeys(r, "data", o.Data)
		dataKeys(r, "binaryData", o.BinaryData)
	case *corev1.Secret:
		dataKeys(r, "data", o.Data)
		dataKeys(r, "stringData", o.StringData)
	case *apiService:
		if want := o.Spec.Version + "." + o.Spec.Group; o.Name != want {
			r.fail("metadata.name", "must be %q, from spec.version and spec.group", want)
		}
	}
}

func (r *report) nameLength(name string, limit int) {
	if len(name) > limit {
		r.fail("metadata.name", "must be no more than %d characters", limit)
	}
}

func dataKeys[V any](r *report, name string, data map[string]V) {
	for key := range data {
		r.invalid(field.NewPath(name).Key(key), key, validation.IsConfigMapKey(key))
	}
}

func (r *report) service(spec *corev1.ServiceSpec) {
	oneOf(r, specPath.Child("type"), spec.Type, "ClusterIP", "ExternalName", "LoadBalancer", "NodePort")
	if len(spec.Ports) == 0 && spec.ClusterIP == "" && len(spec.ClusterIPs) == 0 && spec.Type != corev1.ServiceTypeExternalName {
		r.reject(field.Required(specPath.Child("ports"), ""))
	}
	names := map[string]bool{}
	for i, port := range spec.Ports {
		path := specPath.Child("ports").Index(i)
		if port.Name != "" || len(spec.Ports) > 1 {
			r.uniqueName(path.Child("name"), port.Name, names, validation.IsDNS1123Label)
		}
		r.port(path.Child("port"), port.Port)
		oneOf(r, path.Child("protocol"), port.Protocol, "SCTP", "TCP", "UDP")
		if target := port.TargetPort; target.StrVal != "" {
			r.invalid(path.Child("targetPort"), target.StrVal, validation.IsValidPortName(target.StrVal))
		} else if target.IntVal != 0 {
			r.port(path.Child("targetPort"), target.IntVal)
		}
	}
}

// claim is not for a StatefulSet's claim templates, which older servers accept unchecked.
func (r *report) claim(spec *corev1.PersistentVolumeClaimSpec) {
	if len(spec.AccessModes) == 0 {
		r.reject(field.Required(specPath.Child("accessModes"), ""))
	}
	for i, mode := range spec.AccessModes {
		oneOf(r, specPath.Child("accessModes").Index(i), mode, "ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")
	}
	if spec.Resources.Requests.Storage().Sign() <= 0 {
		r.reject(field.Required(specPath.Child("resources", "requests", "storage"), "must be greater than zero"))
	}
}

func (r *report) invalid(path *field.Path, value any, problems []string) {
	for _, problem := range problems {
		r.reject(field.Invalid(path, value, problem))
	}
}

func (r *report) port(path *field.Path, port int32) {
	if port == 0 {
		r.reject(field.Required(path, ""))
		return
	}
	r.invalid(path, port, validation.IsValidPortNum(int(port)))
}

func (r *report) uniqueName(path *field.Path, name string, seen map[string]bool, rule func(string) []string) {
	switch {
	case name == "":
		r.reject(field.Required(path, ""))
	case seen[name]:
		r.reject(field.Duplicate(path, name))
	default:
		r.invalid(path, name, rule(name))
	}
	seen[name] = true
}

// oneOf checks an enumeration that has a default, so may be empty.
func oneOf[T ~string](r *report, path *field.Path, value T, allowed ...T) {
	if value != "" && !slices.Contains(allowed, value) {
		r.reject(field.NotSupported(path, value, allowed))
	}
}
