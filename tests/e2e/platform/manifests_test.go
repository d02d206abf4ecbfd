package platform

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/encoded"
	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestManifestsIsALinkOfTheChainInBothDirections(t *testing.T) {
	k, s := start(t)
	group, later := e2e.Group(k), "later."+e2e.Group(k)
	s.Templates("crds", e2e.WidgetCRD(group, sized))
	s.Templates("app", e2e.Widget(later, "last", "{size: 1}"), e2e.Widget(group, "through", "{size: 1}"))
	s.Write("later.yaml", e2e.WidgetCRD(later, sized))
	program := func(size string, first, second []string) {
		s.Resources(stack.Chart("crds", "chart: ./crds"),
			stack.Manifests("middle", fmt.Sprintf(`files: [{fn::fileAsset: later.yaml}],
      objects: [{apiVersion: %s/v1, kind: Widget, metadata: {name: middle}, spec: {size: %s}}]`, group, size), first...),
			stack.Chart("app", "chart: ./app", second...))
	}
	afterCRDs, afterMiddle := []string{stack.DependsOn("crds")}, []string{stack.DependsOn("middle")}
	program("2", nil, afterMiddle)
	assert.Contains(t, s.Fails("preview"), "nothing provides "+group+"/v1 Widget")
	program("2", afterCRDs, afterCRDs)
	assert.Contains(t, s.Fails("preview"), "nothing provides "+later+"/v1 Widget")
	program("big", afterCRDs, afterMiddle)
	assert.Regexp(t, `objects\[0\]: Widget \S+/middle: spec.size: .*integer`, s.Fails("preview"))

	program("2", afterCRDs, afterMiddle)
	s.Up()
	assert.Equal(t, "2", cluster.Field(k.Get("widgets."+group, "middle"), ".spec.size"))
	assert.NotNil(t, k.Get("widgets."+later, "last"))
	for _, major := range []int{3, 4} {
		assert.Contains(t, s.Helm(major, "get", "manifest", "middle"), "# Source: files[0] (later.yaml)\n")
	}
	s.Unchanged()

	program("3000000", afterCRDs, afterMiddle)
	said := s.Report("preview").Said("middle")
	assert.Contains(t, said, "objects changed: objects[0].spec.size")
	assert.Contains(t, said, "spec.size: 2 => 3000000")
	s.Up("--skip-preview")
	assert.Equal(t, secondRevision, stack.History(k, "middle"))

	k.Delete("widgets."+group, "middle")
	s.Up("--skip-preview", "--refresh")
	assert.Equal(t, "3000000", cluster.Field(k.Get("widgets."+group, "middle"), ".spec.size"))
	assert.Equal(t, secondRevision, stack.History(k, "middle"), "a repair makes no revision")

	s.Destroy("--skip-preview")
	assert.Nil(t, k.Get("CustomResourceDefinition", "widgets."+later))
	assert.Empty(t, k.List("Secret", "owner=helm"))
}

func TestManifestsKeepTheirTextHoweverTheyAreGiven(t *testing.T) {
	k, s := start(t)
	const text = "{{ $labels.pod }} <no value> {{ .Values.x }}\n---\nyes\n\n"
	quoted := fmt.Sprintf("{text: %q}", text)
	s.Write("_windows.yaml", string(encoded.UTF16(binary.LittleEndian, strings.ReplaceAll("\ufeff# A comment\n---\n"+e2e.ConfigMap("windows", quoted)+"---\n", "\n", "\r\n"))))
	s.Write("indented.yaml", "  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: indented}\n  data:\n    text: |+\n      "+
		strings.ReplaceAll(strings.TrimSuffix(text, "\n\n"), "\n", "\n      ")+"\n\n")
	asJSON := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q}, "data": {"text": %q}}`, name, text)
	}
	s.Write("NOTES.txt", "["+asJSON("array")+"]\n"+`{"apiVersion": "v1", "kind": "List", "items": [`+asJSON("listed")+"]}")
	s.Write("base/kustomization.yaml", "resources: [map.yaml]\n")
	s.Write("base/map.yaml", e2e.ConfigMap("built", quoted))
	s.Write("overlay/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\n")
	s.Resources(stack.Manifests("all", `kustomize: overlay, objects: [`+asJSON("inline")+`],
      files: [{fn::fileAsset: _windows.yaml}, {fn::fileAsset: indented.yaml}, {fn::fileAsset: NOTES.txt}]`))
	s.Up()
	for _, name := range []string{"windows", "indented", "array", "listed", "prod-built", "inline"} {
		assert.Equal(t, text, data(k, name, "text"), name)
	}
	s.Unchanged()

	s.Write("base/map.yaml", e2e.ConfigMap("built", "{text: edited}"))
	assert.Contains(t, s.Up("--skip-preview"), "files changed: kustomize")
	assert.Equal(t, "edited", data(k, "prod-built", "text"))
}

func TestBadManifestsAreNamedAndChangeNothing(t *testing.T) {
	k, s := start(t)
	s.Write("good.yaml", e2e.ConfigMap("good", "{}"))
	s.Resources(stack.Manifests("all", "files: [{fn::fileAsset: good.yaml}]"))
	s.Up("--skip-preview")
	s.Write("broken.yaml", e2e.Documents(e2e.ConfigMap("one", "{}"), "kind: [ConfigMap\n"))
	s.Write("prose.yaml", "Just some words.\n")
	s.Write("lacking/kustomization.yaml", "resources: [absent.yaml]\n")
	for properties, want := range map[string]string{
		"":                                      "set objects, files or kustomize",
		"files: [{fn::fileAsset: broken.yaml}]": `files\[0\] \(broken.yaml\): line 8: invalid YAML`,
		"files: [{fn::fileAsset: prose.yaml}]":  `prose.yaml\) holds a text or a number where an object should be`,
		"objects: [{metadata: {name: x}}]":      `objects\[0\]: a document has no apiVersion or no kind`,
		"kustomize: github.com/team/overlays":   "must be a local folder",
		"kustomize: lacking":                    `building the kustomization in lacking: .*absent.yaml`,
	} {
		s.Resources(stack.Manifests("all", properties))
		assert.Regexp(t, want, s.Fails("up", "--skip-preview"), properties)
	}
	assert.Equal(t, firstRevision, stack.History(k, "all"))
	assert.NotNil(t, k.Get("ConfigMap", "good"))
}

func TestManifestsKeepSecretsAndTakeUnknowns(t *testing.T) {
	k, s := start(t)
	s.Templates("first", settings)
	program := func(password string) {
		s.Write("password", password)
		s.Write("whole.yaml", e2e.ConfigMap("whole", "{token: file-"+password+"}"))
		s.Resources(stack.Chart("first", "chart: ./first, values: {colour: red}"),
			stack.Manifests("all", `files: [{fn::secret: {fn::fileAsset: whole.yaml}}], objects: [
      {apiVersion: v1, kind: ConfigMap, metadata: {name: part}, data: {
        password: {fn::secret: {fn::readFile: ./password}}, after: "${first.lastApplied}", plain: visible}},
      {apiVersion: v1, kind: Secret, metadata: {name: unmarked}, stringData: {password: {fn::readFile: ./password}}}]`))
	}
	program("old-hunter2")
	output := s.Up("--diff")
	assert.Contains(t, output, "+ ConfigMap "+k.Namespace+"/part")
	assert.Contains(t, output, "the fields that depend on unknown inputs: objects[0].data.after")
	assert.NotEmpty(t, data(k, "part", "after"))

	program("new-hunter2")
	output += s.Up("--diff")
	assert.Contains(t, output, "data.password: [secret]")
	assert.Equal(t, "file-new-hunter2", data(k, "whole", "token"))
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte("new-hunter2")), cluster.Field(k.Get("Secret", "unmarked"), ".data.password"))

	s.Write("whole.yaml", "password: *hunter2\n")
	output += s.Fails("preview")
	assert.Contains(t, output, "line 1: an alias names no anchor")
	assert.NotContains(t, output+s.Saved().Text, "hunter2")
}

func TestAFailedManifestsIsRolledBackAndOthersMayComeAndGo(t *testing.T) {
	k, s := start(t)
	s.Write("app.yaml", e2e.Deployment("web", ""))
	s.Write("leaving.yaml", e2e.ConfigMap("leaving", "{}"))
	s.Write("arriving.yaml", e2e.ConfigMap("arriving", "{}"))
	fromFile := func(name string) string {
		return stack.Manifests(name, "atomic: true, timeout: 5, files: [{fn::fileAsset: "+name+".yaml}]")
	}
	s.Resources(fromFile("app"), fromFile("leaving"))
	s.Up("--skip-preview")
	s.Resources(fromFile("app"), fromFile("arriving"))
	s.Up("--skip-preview")
	assert.Nil(t, k.Get("ConfigMap", "leaving"), "two Manifests are not alike for having the same chart")

	s.Write("app.yaml", e2e.Deployment("web", "crash-loop"))
	assert.Regexp(t, `(?s)CrashLoopBackOff.*rolled back to revision 1`, s.Fails("up", "--skip-preview"))
	assert.Equal(t, []string{"1 superseded", "2 failed", "3 deployed"}, stack.History(k, "app"))
}
