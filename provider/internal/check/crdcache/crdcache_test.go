package crdcache

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	. "github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// crd has two versions with one schema, whose last lines are given.
func crd(annotations string, lines ...string) string {
	version := `
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          colour:
            type: string
` + strings.Join(lines, "\n")
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  annotations: {` + annotations + ` }
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    storage: true` + version + `
  - name: v2` + version
}

const inField = "            "

type store map[string][]byte

func (s store) Recall(topic string) []byte         { return s[topic] }
func (s store) Remember(topic string, text []byte) { s[topic] = text }

func render(t *testing.T, files Files, templates ...string) *draft.Draft {
	cluster := clustertest.New(t).Client
	catalog, err := cluster.Catalog(t.Context())
	require.NoError(t, err)
	d, err := draft.Make(t.Context(), draft.Input{
		Chart: New(t, files, templates...), Values: draft.Values{Layers: []map[string]any{{"colour": "red", "password": draft.Secret{Value: "hunter2"}}}},
		Release: object.Release{Namespace: "shop", Name: "app"}, Timeout: time.Minute,
	}, draft.Options{Model: model.New(model.Live(cluster, catalog), nil), Revision: 1, Operation: plan.Install, Preview: true})
	require.NoError(t, err)
	return d
}

// run checks a draft's CRDs as a new process would, and counts the schemas that it validates.
func run(d *draft.Draft, disk Store) (validated int, faults []validate.Fault) {
	c := NewChecker(d, disk)
	c.verdicts = &memo.Map[string, bool]{}
	c.isValid = func(schema map[string]any) bool {
		validated++
		return validate.IsValidSchema(schema)
	}
	for _, o := range append(d.Record.All(), d.Folder.Objects...) {
		faults = append(faults, c.Check(o)...)
	}
	c.Save()
	return validated, faults
}

func TestNoSchemaThatASecretHadAPartInIsStored(t *testing.T) {
	const fromSecret = inField + "default: {{ .Values.password | b64enc }}"
	for name, row := range map[string]struct {
		files    Files
		template string
		isStored bool
	}{
		"crds/":                      {files: Files{"crds/a.yaml": crd("")}, isStored: true},
		"crds/ beside chance":        {files: Files{"crds/a.yaml": crd("")}, template: "# {{ randAlpha 8 }}", isStored: true},
		"a secret beside it":         {template: crd("a: {{ .Values.password }}"), isStored: true},
		"a hook":                     {template: crd("helm.sh/hook: pre-install"), isStored: true},
		"a plain value in it":        {template: crd("", inField+"default: {{ .Values.colour }}"), isStored: true},
		"a secret in it":             {template: crd("", fromSecret)},
		"a secret in a hook":         {template: crd("helm.sh/hook: pre-install", fromSecret)},
		"a secret by an alias":       {template: crd("a: &a {{ .Values.password }}", inField+"default: *a")},
		"the choice of a secret":     {template: crd("", inField+`default: {{ if eq .Values.password "hunter2" }}a{{ else }}b{{ end }}`)},
		"a secret that can't change": {template: `{{ if ne .Values.password "hunter2" }}{{ fail "no" }}{{ end }}` + crd("", fromSecret)},
		"a generated text":           {template: crd("", inField+"default: x{{ randAlpha 8 }}")},
		"a namesake with a secret":   {template: crd("") + "\n---\n" + crd("helm.sh/hook: pre-install", fromSecret)},
	} {
		t.Run(name, func(t *testing.T) {
			d := render(t, row.files, row.template)
			disk := store{}
			first, faults := run(d, disk)
			require.Empty(t, faults)
			require.Positive(t, first)
			second, _ := run(d, disk)
			if row.isStored {
				assert.Zero(t, second)
			} else {
				assert.Empty(t, disk)
				assert.Equal(t, first, second)
			}
		})
	}
}

func TestVersionsWithOneSchemaAreValidatedOnce(t *testing.T) {
	validated, _ := run(render(t, nil, crd("")), nil)
	assert.Equal(t, 1, validated)
}

func TestAStoredVerdictHidesNoFault(t *testing.T) {
	disk := store{}
	_, faults := run(render(t, nil, crd("")), disk)
	require.Empty(t, faults)
	for _, broken := range []string{crd("", inField+"default: 1"), crd("not a key: a")} {
		d := render(t, nil, broken)
		for range 2 {
			_, faults = run(d, disk)
			assert.NotEmpty(t, faults)
			assert.Equal(t, validate.CRD(d.Record.Objects[0]), faults)
		}
	}
}

func TestAGarbledOrFullListIsMended(t *testing.T) {
	d := render(t, nil, crd(""))
	topic := NewChecker(d, nil).topic()
	disk := store{topic: []byte(strings.Repeat("\x00garbled\n", 2*mostDigests))}
	for _, want := range []int{1, 0} {
		validated, _ := run(d, disk)
		assert.Equal(t, want, validated)
	}
	assert.Len(t, strings.Fields(string(disk[topic])), mostDigests)
}
