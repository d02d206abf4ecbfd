package platform

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestPatchesEditObjectsAndHooks(t *testing.T) {
	k, s := start(t)
	s.Templates("app", e2e.Deployment("web", ""), e2e.ConfigMap("unwanted", "{}"), e2e.ConfigMap("untouched", "{a: b} # as it was written"),
		e2e.Job("migrate", `{helm.sh/hook: "pre-install,pre-upgrade"}`, ""))
	s.Write("replicas.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n")
	program := func(more string) {
		s.Resources(stack.Chart("app", `chart: ./app, patches: [
      {patch: {fn::fileAsset: replicas.yaml}},
      {target: {kind: "Deployment|Job", namespace: `+k.Namespace+`}, patch: {spec: {template: {spec: {containers: [{name: main, env: [{name: A, value: "1"}]}]}}}}},
      {target: {annotationSelector: helm.sh/hook}, patch: "- {op: replace, path: /spec/template/spec/containers/0/image, value: mirror.invalid/job}"},
      {target: {name: unwanted}, patch: "$$patch: delete"}, `+more+`]`))
	}
	program("")
	assert.NotContains(t, s.Up(), "+ ConfigMap "+k.Namespace+"/unwanted")
	const container = ".spec.template.spec.containers[0]"
	web, migrate := k.Get("Deployment", "web"), k.Get("Job", "migrate")
	assert.Equal(t, []string{"2", "example.invalid/app", "1"},
		[]string{cluster.Field(web, ".status.readyReplicas"), cluster.Field(web, container+".image"), cluster.Field(web, container+".env[0].value")})
	assert.Equal(t, []string{"mirror.invalid/job", "1"}, []string{cluster.Field(migrate, container+".image"), cluster.Field(migrate, container+".env[0].value")})
	assert.Nil(t, k.Get("ConfigMap", "unwanted"))
	assert.Contains(t, s.Helm(3, "get", "manifest", "app"), "# as it was written")
	assert.Contains(t, s.Helm(4, "get", "hooks", "app"), "mirror.invalid/job")
	s.Unchanged()

	for more, want := range map[string]string{
		`{target: {name: wbe}, patch: {spec: {replicas: 1}}}`:              `patches\[4\]: it matches no rendered object`,
		`{target: {name: web}, patch: [{op: remove, path: /spec/absent}]}`: `patches\[4\] can't be applied to Deployment`,
		`{target: {name: web}, patch: {spec: {replicas: many}}}`:           `Deployment \S+/web: spec.replicas`,
		`{patch: [{op: remove, path: /spec}]}`:                             `patches\[4\]: a JSON patch needs a target`,
	} {
		program(more)
		assert.Regexp(t, want, s.Fails("preview"), more)
	}

	program("")
	s.Write("replicas.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 1}\n")
	assert.Regexp(t, `(?s)patches changed.*spec.replicas: 2 => 1`, s.Up())
	assert.Equal(t, secondRevision, stack.History(k, "app"))
}

func TestAPatchLeavesWhatItDoesNotName(t *testing.T) {
	k, s := start(t)
	s.Templates("app", "{apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {ports: [{name: udp, port: 53, protocol: UDP}, {name: tcp, port: 53}]}}")
	s.Resources(stack.Chart("app", "chart: ./app, patches: [{target: {kind: Service}, patch: {spec: {ports: [{name: metrics, port: 9153}]}}}]"))
	s.Up("--skip-preview")
	assert.Equal(t, "metrics udp tcp", cluster.Field(k.Get("Service", "dns"), ".spec.ports[*].name"))
}

func TestPatchesKeepSecretsAndTakeUnknowns(t *testing.T) {
	k, s := start(t)
	s.Templates("app", settings)
	program := func(password, colour string) {
		s.Write("password", password)
		s.Write("patch.yaml", "- {op: add, path: /data/whole, value: text-"+password+"}")
		s.Resources(stack.Chart("first", "chart: ./app"), stack.Chart("app", `chart: ./app, values: {colour: `+colour+`}, patches: [
      {target: {kind: ConfigMap}, patch: {data: {part: {fn::secret: {fn::readFile: ./password}}, after: "${first.lastApplied}"}}},
      {target: {kind: ConfigMap}, patch: {fn::secret: {fn::readFile: ./patch.yaml}}}]`))
	}
	program("old-hunter2", "red")
	output := s.Up("--diff")
	assert.Contains(t, output, "the fields that depend on unknown inputs: patches[0]")
	assert.NotEmpty(t, data(k, "app", "after"))

	program("new-hunter2", "blue")
	output += s.Up("--diff")
	for _, line := range []string{"data.part: [secret]", "data.whole: [secret]", `data.colour: "red" => "blue"`} {
		assert.Contains(t, output, line)
	}
	assert.Equal(t, "text-new-hunter2", data(k, "app", "whole"))
	assert.NotContains(t, output+s.Saved().Text, "hunter2")
}
