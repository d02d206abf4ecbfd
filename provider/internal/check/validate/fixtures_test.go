package validate_test

import (
	_ "embed"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

//go:embed testdata/widgets.yaml
var widgets string

const (
	named    = `metadata: {name: a, namespace: default}`
	global   = `metadata: {name: a}`
	selector = `selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}`
	jobSpec  = `{template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}`
	claim    = `{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`

	widget        = `{apiVersion: example.com/v1, kind: Widget, ` + named + `, spec: {size: 3}}`
	deployment    = `{apiVersion: apps/v1, kind: Deployment, ` + named + `, spec: {` + selector + `}}`
	statefulSet   = `{apiVersion: apps/v1, kind: StatefulSet, ` + named + `, spec: {serviceName: a, ` + selector + `, volumeClaimTemplates: [{metadata: {name: data}, spec: ` + claim + `}]}}`
	job           = `{apiVersion: batch/v1, kind: Job, ` + named + `, spec: ` + jobSpec + `}`
	cronJob       = `{apiVersion: batch/v1, kind: CronJob, ` + named + `, spec: {schedule: "@daily", jobTemplate: {spec: ` + jobSpec + `}}}`
	service       = `{apiVersion: v1, kind: Service, ` + named + `, spec: {ports: [{port: 80}]}}`
	secret        = `{apiVersion: v1, kind: Secret, ` + named + `, data: {key: aGk=}}`
	configMap     = `{apiVersion: v1, kind: ConfigMap, ` + named + `, data: {key: hi}}`
	volumeClaim   = `{apiVersion: v1, kind: PersistentVolumeClaim, ` + named + `, spec: ` + claim + `}`
	roleBinding   = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, ` + named + `, roleRef: {kind: ClusterRole, name: view}}`
	storageClass  = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, ` + global + `, provisioner: example.com/disk, parameters: {tier: ssd}}`
	priorityClass = `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, ` + global + `, value: 10}`
	apiService    = `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.example.org}, spec: {group: example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}`

	container = "spec.template.spec.containers.0."
	rootOfV1  = "spec.versions.0.schema.openAPIV3Schema."
	specOfV1  = rootOfV1 + "properties.spec."
)

// build parses base and makes edits to it. An edit is "path=yaml", or "path" to remove a field; several are joined by "; ".
func build(t testing.TB, base string, edits ...string) object.Object {
	t.Helper()
	var content map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(base), &content))
	for edit := range strings.SplitSeq(strings.Join(edits, "; "), "; ") {
		if edit == "" {
			continue
		}
		path, source, sets := strings.Cut(edit, "=")
		names := strings.Split(path, ".")
		var parent any = content
		for _, name := range names[:len(names)-1] {
			parent = descend(parent, name)
		}
		if last := names[len(names)-1]; sets {
			var parsed map[string]any
			require.NoError(t, yaml.Unmarshal([]byte("value: "+source), &parsed))
			parent.(map[string]any)[last] = parsed["value"]
		} else {
			delete(parent.(map[string]any), last)
		}
	}
	return object.Object{Unstructured: &unstructured.Unstructured{Object: content}, Source: "templates/a.yaml"}
}

func descend(parent any, name string) any {
	if index, err := strconv.Atoi(name); err == nil {
		return parent.([]any)[index]
	}
	fields := parent.(map[string]any)
	if fields[name] == nil {
		fields[name] = map[string]any{}
	}
	return fields[name]
}

// twins are two edits to one object: the server accepts good, and refuses bad for a fault at path.
type twins struct{ name, base, good, bad, path string }

// change is a pair of twins that update an object, first written with the edits in before. Twins don't inherit them.
type change struct {
	before string
	twins
}

func (c twins) verify(t *testing.T, check func(object.Object) []validate.Fault) {
	t.Helper()
	good, bad := build(t, c.base, c.good), build(t, c.base, c.bad)
	assert.Empty(t, errorsOf(check(good)))
	faults := errorsOf(check(bad))
	require.NotEmpty(t, faults)
	assert.Contains(t, pathsOf(faults), c.path, "%v", faults)
	assert.Equal(t, build(t, c.base, c.good), good, "the object was changed")
	assert.Equal(t, build(t, c.base, c.bad), bad, "the object was changed")
}

func errorsOf(faults []validate.Fault) (errors []validate.Fault) {
	for _, f := range faults {
		if !f.Warning {
			errors = append(errors, f)
		}
	}
	return errors
}

func pathsOf(faults []validate.Fault) (paths []string) {
	for _, f := range faults {
		paths = append(paths, f.Path)
	}
	return paths
}

func schemaOf(t testing.TB, edits ...string) *validate.Schema {
	t.Helper()
	s, err := validate.NewSchema(build(t, widgets, edits...).Unstructured)
	require.NoError(t, err)
	return s
}
