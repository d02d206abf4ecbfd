package mistakes_test

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const (
	// Helm mostly waits, so more run at once than -parallel would allow.
	helmsAtOnce = 12
	// vainWait is the timeout of a wait that can't succeed. Helm looks every two seconds, so it gets three looks.
	vainWait = 5 * time.Second
)

func TestMistakesStopHelmAndTwinsDoNot(t *testing.T) {
	t.Parallel()
	c := shared.Kube(t).Cluster
	s := stack.New(t, c, stack.Options{NoProvider: true})
	slots := make(chan struct{}, helmsAtOnce)
	var running sync.WaitGroup
	for _, r := range allRows() {
		for _, v := range []variant{mistake, twin} {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				t.Run(r.name+"/"+v.String(), func(t *testing.T) { deployWithHelm(t, s, r, v) })
			})
		}
	}
	running.Wait()
}

func deployWithHelm(t *testing.T, s *stack.Stack, r row, v variant) {
	k := shared.Kube(t)
	if !r.holdsOn(k) {
		t.Skip("needs Kubernetes " + r.since)
	}
	tr := newTrial(t, k, r, v)
	tr.writeCharts(s)
	tr.awaitLive(t)

	helm := func(verb, chart string, timeout time.Duration) (string, error) {
		args := []string{verb, filepath.Base(chart), tr.folder(chart), "--namespace", tr.k.Namespace, "--wait", "--timeout", timeout.String()}
		if tr.values != "" {
			args = append(args, "--values", s.Write(tr.folder(chart+"-values.yaml"), tr.valuesOf(chart)))
		}
		if tr.kubeconfig != "" {
			args = append(args, "--kubeconfig", s.Write(tr.folder("kubeconfig"), tr.kubeconfig))
		}
		command, err := s.Launch(tools.Helm3, nil, args...)
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), s.Timeout)
		defer cancel()
		output, err := command.Wait(ctx)
		require.NoError(t, ctx.Err(), output)
		return output, err
	}
	succeeds := func(verb, chart string) {
		output, err := helm(verb, chart, cluster.WaitTimeout)
		require.NoError(t, err, output)
	}

	if r.dependency != "" {
		succeeds("install", dependencyChart)
		tr.awaitInForce(t)
	}
	verb := "install"
	if r.isUpgrade() {
		succeeds("install", installedChart)
		verb = "upgrade"
	}
	switch {
	case v == twin, !r.stopsHelm():
		succeeds(verb, appChart)
	case r.refusal != "":
		output, err := helm(verb, appChart, cluster.WaitTimeout)
		require.Error(t, err, output)
		assert.Contains(t, output, r.refusal)
	default:
		output, err := helm(verb, appChart, vainWait)
		require.Error(t, err, output)
		require.Regexp(t, "context deadline|timed out waiting", output)
		tr.assertStuck(t)
	}
}

// assertStuck shows that a wait timed out for the row's reason, and not because the machine is slow.
func (tr *trial) assertStuck(t *testing.T) {
	t.Helper()
	core := tr.k.Client.CoreV1()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var messages []string
		for _, namespace := range tr.namespaces() {
			events, err := core.Events(namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "type=Warning"})
			require.NoError(c, err)
			for _, event := range events.Items {
				messages = append(messages, event.Message)
			}
		}
		assert.Contains(c, strings.Join(messages, "\n"), tr.event)
	}, cluster.WaitTimeout, pollInterval)

	// An event alone could be about a trouble that has passed.
	for _, namespace := range tr.namespaces() {
		pods, err := core.Pods(namespace).List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		started := slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
		assert.False(t, started, "a pod has started in spite of the event")
	}
}
