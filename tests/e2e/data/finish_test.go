package data

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestTheOutcomeOfAJobThatDeletesItselfIsSeen(t *testing.T) {
	k, s := start(t)
	// The Job is long gone by the time that anything after its creation reaches the API server.
	proxy := faultproxy.New(t, k.Cluster)
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if r.Write == 0 && strings.Contains(r.Path, "/jobs") {
			_ = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
				jobs, err := k.Client.BatchV1().Jobs(k.Namespace).List(ctx, metav1.ListOptions{})
				return err != nil || len(jobs.Items) == 0, nil
			})
		}
		return faultproxy.None
	})
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
	fleeting := func(annotations string) string {
		return strings.Replace(e2e.Job(own+"job", annotations, "{{ .Values.script }}"), "  backoffLimit: 0\n", "  backoffLimit: 0\n  ttlSecondsAfterFinished: 0\n", 1)
	}
	s.Templates("hooked", fleeting("{helm.sh/hook: pre-install}"), e2e.ConfigMap(own+"after", "{}"))
	s.Templates("awaited", fleeting("{}"))
	var charts []string
	for _, folder := range []string{"hooked", "awaited"} {
		for _, script := range []string{"fail", "0s"} {
			charts = append(charts, stack.Chart(folder+"-"+script, "chart: ./"+folder+", waitForJobs: true, values: {script: "+script+"}"))
		}
	}
	s.Resources(charts...)
	report := s.FailureReport(up...)
	for _, folder := range []string{"hooked", "awaited"} {
		assert.Contains(t, report.Said(folder+"-fail"), "BackoffLimitExceeded")
		assert.Equal(t, []string{"1 failed"}, stack.History(k, folder+"-fail"))
		assert.Equal(t, []string{"1 deployed"}, stack.History(k, folder+"-0s"), report.Output)
	}
	assert.Nil(t, k.Get("ConfigMap", "hooked-fail-after"))
}

func TestADestroyFinishesWhenTheHookOfAForgottenRevisionHoldsAClaim(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim("data"), e2e.Mounting(hookJob("migrate-{{ .Release.Revision }}", "post-install,post-upgrade", ""), "data"))
	s.Helm(3, "install", "app", "./app")
	for revision := range 2 {
		s.Resources(stack.Chart("app", fmt.Sprintf("chart: ./app, takeOwnership: true, timeout: 30, maxHistory: 1, values: {a: %d}", revision)))
		s.Must(up...)
	}
	k.Apply(e2e.Job("theirs", "{}", ""))
	require.Len(t, k.List("Job", ""), 4)

	s.Must(destroy...)
	assert.Nil(t, k.Get(claim, "data"))
	assert.Len(t, k.List("Job", ""), 1)
}

func TestADestroyAfterAnAbandonedOneRunsItsBackupAgain(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim("data"), hookJob("backup", "pre-delete", ""), hookJob("drain", "pre-delete", "fail"))
	s.Resources(stack.Chart("app", "chart: ./app"))
	s.Must(up...)
	s.Fails(destroy...)
	assert.Contains(t, s.Up(), "updating because: a destroy began and didn't finish")
	assert.Equal(t, []string{"1 deployed"}, stack.History(k, "app"))
	s.Unchanged()

	k.Release(k.Namespace, "drain")
	s.Must(destroy...)
	assert.Equal(t, 2, created(k, "backup"))
}

func TestADestroyWithRefreshRemovesObjectsWhoseRecordsAreGone(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim(own+"data"), e2e.ConfigMap(own+"settings", "{}"), hookJob(own+"migrate", "pre-install", ""))
	s.Resources(stack.Chart("orphaned", "chart: ./app"), stack.Chart("uninstalled", "chart: ./app"))
	s.Must(up...)
	k.Delete("Secret", "sh.helm.release.v1.orphaned.v1")
	s.Helm(3, "uninstall", "uninstalled", "--wait")

	s.Refresh("--skip-preview")
	assert.Nil(t, s.Saved().Find(stack.ReleaseType, "uninstalled"))
	s.Destroy("--skip-preview", "--refresh")
	assert.Empty(t, k.List(claim, ""))
	assert.Nil(t, k.Get("ConfigMap", "orphaned-settings"))
}

func TestADestroyFinishesWhenItsHooksMountClaims(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Claim("lost"), e2e.Claim("data"), e2e.Mounting(hookJob("backup", "pre-delete", ""), "lost"),
		hookJob("drain", "pre-delete", ""), e2e.Mounting(hookJob("wipe", "post-delete", ""), "data"))
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 30"))
	s.Must(up...)
	k.Delete(claim, "lost")
	k.WaitFor(claim, "lost", cluster.Gone)

	assert.Contains(t, s.Must(destroy...), "not running the pre-delete hook "+named(k, "Job", "backup"))
	assert.Equal(t, []int{0, 1, 1}, []int{created(k, "backup"), created(k, "drain"), created(k, "wipe")})
	assert.Empty(t, k.List(claim, ""))
}
