package lifecycle

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	helm "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/storage/driver"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

// clusterState is what one release has in the cluster, without what differs from one namespace or moment to another.
type clusterState struct {
	// Objects holds JSON by "resource/name".
	Objects map[string]string
	// Current lists the statuses of the newest record, and of any other that is neither superseded nor failed.
	Current []string
	// Manifest and Values are those of the newest record.
	Manifest string
	Values   map[string]any
}

func observe(t *testing.T, k *cluster.Kube) clusterState {
	t.Helper()
	state := clusterState{Objects: map[string]string{}}
	anonymous := func(text string) string { return strings.ReplaceAll(text, k.Namespace, "NAMESPACE") }
	add := func(resource schema.GroupVersionResource, namespace, selector string) {
		list, err := k.Dynamic.Resource(resource).Namespace(namespace).List(t.Context(), metav1.ListOptions{FieldSelector: selector})
		if apierrors.IsNotFound(err) {
			return
		}
		require.NoError(t, err)
		for _, object := range list.Items {
			for _, name := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
				unstructured.RemoveNestedField(object.Object, "metadata", name)
			}
			delete(object.Object, "status")
			text, err := json.MarshalIndent(object.Object, "", " ")
			require.NoError(t, err)
			state.Objects[anonymous(resource.Resource+"/"+object.GetName())] = anonymous(string(text))
		}
	}
	v1 := func(group, resource string) schema.GroupVersionResource {
		return schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource}
	}
	add(v1("apiextensions.k8s.io", "customresourcedefinitions"), "", "metadata.name=widgets."+e2e.Group(k))
	add(widgets(e2e.Group(k)), k.Namespace, "")
	add(v1("", "configmaps"), k.Namespace, "metadata.name!=kube-root-ca.crt")
	add(v1("", "serviceaccounts"), k.Namespace, "metadata.name!=default")
	add(v1("", "secrets"), k.Namespace, "type!=helm.sh/release.v1")
	add(v1("apps", "deployments"), k.Namespace, "")
	add(v1("batch", "jobs"), k.Namespace, "")
	add(v1("coordination.k8s.io", "leases"), k.Namespace, "")

	records, err := driver.NewSecrets(k.Client.CoreV1().Secrets(k.Namespace)).List(func(*helm.Release) bool { return true })
	require.NoError(t, err)
	releaseutil.Reverse(records, releaseutil.SortByRevision)
	for i, record := range records {
		if i == 0 {
			state.Manifest, state.Values = anonymous(record.Manifest), record.Config
		}
		if status := record.Info.Status; i == 0 || status != helm.StatusSuperseded && status != helm.StatusFailed {
			state.Current = append(state.Current, status.String())
		}
	}
	return state
}

// creations picks, sorted, the writes that made one of the chart's objects or hooks.
func creations(changes []string) []string {
	changes = slices.DeleteFunc(changes, func(change string) bool {
		return !strings.HasPrefix(change, "create ") || strings.Contains(change, " leases/") || strings.Contains(change, "/sh.helm.release.")
	})
	slices.Sort(changes)
	return changes
}

func crdCreations(name string, requests []cluster.Request) int {
	return count(writesIn("", requests), "create customresourcedefinitions/"+name)
}

// completions notes each pod of a Job that runs to its end, since a hook's Job may be deleted before it says so.
type completions struct {
	mu    sync.Mutex
	seen  map[types.UID]bool
	names map[string][]string
}

func watchCompletions(t *testing.T, c *cluster.Cluster) *completions {
	jobs := &completions{seen: map[types.UID]bool{}, names: map[string][]string{}}
	source := cache.NewListWatchFromClient(c.Client.CoreV1().RESTClient(), "pods", "", fields.Everything())
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: jobs.note, UpdateFunc: func(_, pod any) { jobs.note(pod) }})
	require.NoError(t, err)
	go informer.RunWithContext(t.Context())
	require.True(t, cache.WaitForCacheSync(t.Context().Done(), informer.HasSynced))
	return jobs
}

func (c *completions) note(object any) {
	pod := object.(*corev1.Pod)
	c.mu.Lock()
	defer c.mu.Unlock()
	if job := pod.Labels[batchv1.JobNameLabel]; job != "" && pod.Status.Phase == corev1.PodSucceeded && pod.DeletionTimestamp == nil && !c.seen[pod.UID] {
		c.seen[pod.UID] = true
		c.names[pod.Namespace] = append(c.names[pod.Namespace], job)
	}
}

// in returns the Jobs that have completed in k's namespace, in order, once there are at least that many.
func (c *completions) in(k *cluster.Kube, atLeast int) (names []string) {
	k.Eventually("the hooks to complete", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		names = slices.Clone(c.names[k.Namespace])
		return len(names) >= atLeast
	})
	return names
}
