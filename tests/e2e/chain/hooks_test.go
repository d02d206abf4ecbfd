package chain

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func hook(name, events string, weight int, deletePolicy string) string {
	annotations := fmt.Sprintf(`helm.sh/hook: %q, helm.sh/hook-weight: "%d"`, events, weight)
	if deletePolicy != "" {
		annotations += fmt.Sprintf(", helm.sh/hook-delete-policy: %q", deletePolicy)
	}
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}}", name, annotations)
}

// created lists the ConfigMaps and Jobs that a user has created in k's namespace, in order.
func created(k *cluster.Kube, user string) (names []string) {
	for _, r := range writes(k, user) {
		if r.Code == http.StatusCreated && r.Object.Namespace == k.Namespace && (r.Object.Resource == "configmaps" || r.Object.Resource == "jobs") {
			names = append(names, r.Object.Name)
		}
	}
	return names
}

func remaining(k *cluster.Kube) (names []string) {
	for _, object := range append(k.List("ConfigMap", ""), k.List("Job", "")...) {
		names = append(names, object.GetName())
	}
	return names
}

func TestHooksRunAndAreDeletedAsInHelm(t *testing.T) {
	k, s, user := start(t)
	byHelm, unhooked := shared.Kube(t), shared.Kube(t)
	s.Templates("app", settings,
		hook("a-heavy", "pre-install", 10, ""),
		hook("z-light", "pre-install", -5, "hook-succeeded"),
		hook("c-tied", "pre-install,pre-upgrade", 2, ""),
		hook("b-tied", "pre-install,pre-upgrade", 2, "before-hook-creation,hook-succeeded"),
		e2e.Job("migrate", `{helm.sh/hook: "post-install,post-upgrade"}`, ""),
		hook("after", "post-install", 1, "hook-failed"),
		hook("leaving", "pre-delete", 0, "hook-succeeded"),
		hook("left", "post-delete", 0, ""),
		hook("rollback", "pre-rollback", 0, ""),
		hook("smoke-test", "test", 0, ""))
	program := func(colour string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {colour: "+colour+"}"),
			stack.Chart("unhooked", "chart: ./app, disableHooks: true, values: {colour: "+colour+"}, namespace: "+unhooked.Namespace))
	}
	sameAsHelm := func(args ...string) {
		t.Helper()
		s.Helm(3, append(args, "-n", byHelm.Namespace)...)
		assert.Equal(t, created(byHelm, user), created(k, user), args[0])
		if args[0] != "uninstall" {
			assert.Equal(t, remaining(byHelm), remaining(k), args[0])
		}
	}

	program("red")
	s.Up("--skip-preview")
	sameAsHelm("install", "app", "./app")
	assert.Equal(t, []string{"z-light", "b-tied", "c-tied", "a-heavy", "app", "migrate", "after"}, created(k, user))
	assert.Contains(t, s.Helm(3, "get", "hooks", "app"), "smoke-test")

	program("blue")
	s.Up("--skip-preview")
	sameAsHelm("upgrade", "app", "./app", "--set", "colour=blue")

	s.Destroy("--skip-preview")
	sameAsHelm("uninstall", "app")
	assert.Equal(t, []string{"kube-root-ca.crt", "left"}, remaining(k), "unlike Helm, we remove what earlier hooks left")
	assert.Equal(t, []string{"unhooked"}, created(unhooked, user))
}

func TestHooksWaitTheirTurnAndAFailedOneStopsTheInstall(t *testing.T) {
	k, s, _ := start(t)
	s.Templates("app", e2e.Job("before", "{helm.sh/hook: pre-install}", "held"), e2e.Deployment("api", "held"),
		e2e.Job("after", "{helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-failed}", "fail"),
		hook("last", "post-install", 1, ""))
	s.Resources(stack.Chart("app", "chart: ./app"))

	up := s.Start("up", "--skip-preview")
	up.WaitFor("waiting for Job " + k.Namespace + "/before")
	assert.Nil(t, k.Get("Deployment", "api"))
	k.Release(k.Namespace, "before")
	up.WaitFor("waiting for Deployment " + k.Namespace + "/api")
	assert.Nil(t, k.Get("Job", "after"))
	k.Release(k.Namespace, "api")

	assert.Regexp(t, `(?s)post-install.*Job \S+/after.*exited with code 1`, up.Fails())
	k.WaitFor("Job", "after", cluster.Gone)
	assert.Nil(t, k.Get("ConfigMap", "last"))
	assert.Equal(t, []string{"1 failed"}, stack.History(k, "app"))
}

// freezeJobs keeps the status of every Job in k's namespace as it is.
func freezeJobs(t *testing.T, k *cluster.Kube) {
	t.Helper()
	if k.OlderThan("1.30") {
		t.Skip("needs ValidatingAdmissionPolicy")
	}
	k.Apply(e2e.Documents(e2e.Job("canary", "{}", ""), fmt.Sprintf(`
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {validations: [{expression: "false"}],
  matchConstraints: {resourceRules: [{apiGroups: [batch], apiVersions: [v1], operations: [UPDATE], resources: [jobs/status]}]}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s,
  validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}}}}`, k.Namespace)))
	k.Eventually("the policy to be in force", func() bool {
		_, err := k.Resource("Job").Patch(t.Context(), "canary", types.MergePatchType, []byte("{}"), metav1.PatchOptions{}, "status")
		return apierrors.IsInvalid(err)
	})
}

func TestAHookJobIsJudgedByItsOwnConditionAndNotByItsPod(t *testing.T) {
	k, s, _ := start(t)
	freezeJobs(t, k)
	const passing = "{helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}"
	s.Resources(stack.Chart("app", "chart: ./app, timeout: 3"))
	for _, job := range []string{
		e2e.Job("stays", "{helm.sh/hook: pre-install}", ""), e2e.Job("fails", passing, "fail"), e2e.Job("late", strings.Replace(passing, "pre-", "post-", 1), ""),
		e2e.Job("goes", passing, ""),
	} {
		s.Templates("app", job, settings)
		assert.Contains(t, s.Fails("up", "--skip-preview"), "it has not finished")
	}
}
