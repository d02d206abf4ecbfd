package mistakes_test

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const pollInterval = 100 * time.Millisecond

// A trial is a row's mistake or its twin, in a namespace of its own.
type trial struct {
	row
	variant variant
	k       *cluster.Kube
	// kubeconfig is the deployer's, if the row has one.
	kubeconfig string
	// image stands for $IMAGE.
	image string
}

// newTrial makes what the row has live. It doesn't wait, so that many trials can settle together.
func newTrial(t *testing.T, k *cluster.Kube, r row, v variant) *trial {
	t.Helper()
	tr := &trial{row: r, variant: v, k: k}
	if strings.Contains(r.chart, "$IMAGE") {
		tr.image, _ = chartserver.NewRegistry(t, chartserver.Options{}).PublishImage("web", "1.0")
	}
	tr.k.Apply(tr.text(v, r.live))
	if namespace := tr.text(v, r.terminating); namespace != "" {
		tr.k.Delete("Namespace", namespace)
	}
	if r.deployer != "" {
		const basics = "{apiGroups: ['', coordination.k8s.io], resources: [secrets, leases], verbs: [" + allVerbs + "]}"
		tr.k.Apply(tr.text(v, documents(
			named("deployer", object(rbac, "Role", "rules: ["+basics+", "+r.deployer+"]")),
			named("deployer", roleBinding("kind: Role, name: deployer", "kind: ServiceAccount, name: deployer")))))
		kubeconfig, err := k.KubeconfigFor(t.Context(), k.Namespace, "deployer")
		require.NoError(t, err)
		tr.kubeconfig = kubeconfig
	}
	return tr
}

// newTrials makes a trial of each row that the server is new enough for, and waits for them all.
func newTrials(t *testing.T, k *cluster.Kube, v variant) []*trial {
	t.Helper()
	var trials []*trial
	for _, r := range allRows() {
		if !r.holdsOn(k) {
			t.Logf("skipping %q, which needs Kubernetes %s", r.name, r.since)
			continue
		}
		// Cluster.For would wait for each namespace in turn.
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "test-" + strings.ToLower(rand.Text()[:8])}}
		_, err := k.Client.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
		require.NoError(t, err)
		trials = append(trials, newTrial(t, k.In(namespace.Name), r, v))
	}
	for _, tr := range trials {
		tr.awaitLive(t)
	}
	return trials
}

func (tr *trial) text(v variant, text string) string {
	return strings.NewReplacer("$NS", tr.k.Namespace, "$IMAGE", tr.image).Replace(v.of(text))
}

// namespaces are those that the trial's objects may be in.
func (tr *trial) namespaces() []string { return []string{tr.k.Namespace, tr.k.Namespace + "-pods"} }

// The folders of a trial's charts. A folder's last element names its release.
const (
	appChart        = "app"
	installedChart  = "installed/app"
	dependencyChart = "base"
)

// folder is where a chart is, inside the project.
func (tr *trial) folder(chart string) string { return "./" + filepath.Join(tr.k.Namespace, chart) }

// valuesOf returns the user's values for one of the trial's charts, as a YAML map.
func (tr *trial) valuesOf(chart string) string {
	switch chart {
	case appChart:
		return "{" + tr.text(tr.variant, tr.values) + "}"
	case installedChart:
		return "{" + tr.text(installed, tr.values) + "}"
	}
	return "{}"
}

func (tr *trial) writeCharts(s *stack.Stack) {
	write := func(chart, manifests string) {
		files := map[string]string{}
		for manifest := range strings.SplitSeq(manifests, "\n---\n") {
			path := "templates/all.yaml"
			if marked, ok := strings.CutPrefix(manifest, fileMark); ok {
				path, manifest, _ = strings.Cut(marked, "\n")
			}
			files[path] += "---\n" + manifest + "\n"
		}
		s.Chart(tr.folder(chart), files)
	}
	write(appChart, tr.text(tr.variant, tr.chart))
	if tr.isUpgrade() {
		write(installedChart, tr.text(installed, tr.chart))
	}
	if tr.dependency != "" {
		write(dependencyChart, tr.text(tr.variant, tr.dependency))
	}
}

// awaitLive waits until the server's caches have all that newTrial made.
func (tr *trial) awaitLive(t *testing.T) {
	t.Helper()
	tr.k.Eventually("the default ServiceAccount", func() bool {
		_, err := tr.k.Client.CoreV1().ServiceAccounts(tr.k.Namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	if tr.check == scheduling && tr.live != "" {
		tr.k.WaitFor("Node", tr.k.Namespace, cluster.Has(".spec.taints[*].key", "pool"))
	}
	if tr.deployer != "" {
		awaitRight(t, tr.k, "system:serviceaccount:"+tr.k.Namespace+":deployer", "secrets")
	}
	if tr.live != "" {
		tr.awaitInForce(t)
	}
}

// awaitRight waits until a user may list a core resource in k's namespace.
func awaitRight(t *testing.T, k *cluster.Kube, user, resource string) {
	t.Helper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: k.Namespace, Verb: "list", Resource: resource},
	}}
	k.Eventually("the role of "+user, func() bool {
		answer, err := k.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), review, metav1.CreateOptions{})
		require.NoError(t, err)
		return answer.Status.Allowed
	})
}

// awaitInForce waits until a dry run of the mistake is refused for the row's reason. It does so for a twin too, which
// might otherwise pass only because a policy or a quota was not in force yet.
func (tr *trial) awaitInForce(t *testing.T) {
	t.Helper()
	// What these rows are given refuses nothing.
	if tr.onlyWarns() || tr.check == rights {
		return
	}
	probe := tr.refusedObject(t)
	// Discovery may not have a new CRD's kind yet.
	resource, _ := meta.UnsafeGuessKindToResource(probe.GroupVersionKind())
	client := tr.k.Dynamic.Resource(resource).Namespace(cmp.Or(probe.GetNamespace(), tr.k.Namespace))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := client.Create(t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		assert.ErrorContains(c, err, tr.refusal+tr.event)
	}, cluster.WaitTimeout, pollInterval, "a dry run of the mistake %q", tr.name)
}

// refusedObject is the mistake's object at fault, or its pod if a controller is the one to be refused.
func (tr *trial) refusedObject(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	manifests := strings.Split(tr.text(mistake, tr.chart), "\n---\n")
	at := slices.IndexFunc(manifests, func(manifest string) bool { return strings.Contains(manifest, "name: "+sample) })
	require.GreaterOrEqual(t, at, 0, "%q has no object named %s", tr.name, sample)
	refused := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(manifests[at]), refused))
	if tr.event == "" {
		return refused
	}
	fields, _, err := unstructured.NestedMap(refused.Object, "spec", "template")
	require.NoError(t, err)
	pod := &unstructured.Unstructured{Object: fields}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetName(sample)
	pod.SetNamespace(refused.GetNamespace())
	return pod
}
