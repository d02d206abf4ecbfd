package clustertest

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// builtIn holds the kinds that are served from the start.
var builtIn = []struct{ version, namespaced, clusterScoped string }{
	{"v1", "ConfigMap Event LimitRange PersistentVolumeClaim Pod ResourceQuota Secret Service ServiceAccount", "Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io/v1", "", "MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"},
	{"apiextensions.k8s.io/v1", "", "CustomResourceDefinition"},
	{"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"autoscaling/v2", "HorizontalPodAutoscaler", ""},
	{"batch/v1", "CronJob Job", ""},
	{"coordination.k8s.io/v1", "Lease", ""},
	{"networking.k8s.io/v1", "Ingress", "IngressClass"},
	{"node.k8s.io/v1", "", "RuntimeClass"},
	{"rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"storage.k8s.io/v1", "", "StorageClass"},
}

// apis returns the built-in kinds, and those of the CRDs that are established.
func (s *store) apis() (apis []kube.API) {
	for _, group := range builtIn {
		namespaced := strings.Fields(group.namespaced)
		for _, name := range slices.Concat(namespaced, strings.Fields(group.clusterScoped)) {
			kind := schema.FromAPIVersionAndKind(group.version, name)
			plural, _ := meta.UnsafeGuessKindToResource(kind)
			apis = append(apis, kube.API{GroupVersionKind: kind, Resource: plural.Resource, Namespaced: slices.Contains(namespaced, name)})
		}
	}
	for key, crd := range s.objects {
		if key.GroupKind != object.CRD || object.Condition(crd.Object, "Established")["status"] != "True" {
			continue
		}
		for _, version := range object.Items(crd.Object, "spec", "versions") {
			apis = append(apis, kube.API{
				GroupVersionKind: object.DefinedKind(object.Object{Unstructured: crd}).WithVersion(object.Field[string](version, "name")),
				Resource:         object.Field[string](crd.Object, "spec", "names", "plural"),
				Namespaced:       object.Field[string](crd.Object, "spec", "scope") != "Cluster",
			})
		}
	}
	return apis
}

func groupsOf(apis []kube.API) (list metav1.APIGroupList) {
	seen := map[schema.GroupVersion]bool{}
	for _, api := range apis {
		if api.Group != "" && !seen[api.GroupVersion()] {
			seen[api.GroupVersion()] = true
			version := metav1.GroupVersionForDiscovery{GroupVersion: api.GroupVersion().String(), Version: api.Version}
			list.Groups = append(list.Groups, metav1.APIGroup{Name: api.Group, Versions: []metav1.GroupVersionForDiscovery{version}})
		}
	}
	return list
}

func resourcesOf(apis []kube.API, version schema.GroupVersion) metav1.APIResourceList {
	list := metav1.APIResourceList{GroupVersion: version.String()}
	for _, api := range apis {
		if api.GroupVersion() == version {
			resource := metav1.APIResource{Name: api.Resource, Kind: api.Kind, Namespaced: api.Namespaced, Verbs: []string{"list", "delete"}}
			list.APIResources = append(list.APIResources, resource)
		}
	}
	return list
}
