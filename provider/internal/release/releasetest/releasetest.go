// Package releasetest gives unit tests a small chart, and a cluster in memory to put it on.
package releasetest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/fetch"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
)

// template always has the ConfigMap "settings". Each value that an `if` names adds an object, or a fault.
const template = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: "{{ .Values.colour }}"}}
{{ if .Values.extra }}
---
{apiVersion: v1, kind: Service, metadata: {name: extra}, spec: {ports: [{port: 80}]}}
{{ end }}{{ if .Values.invalid }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}
{{ end }}{{ if .Values.claim }}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
{{ end }}{{ if .Values.backup }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: backup, annotations: {helm.sh/hook: pre-delete}}}
{{ end }}{{ if .Values.store }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}, annotations: {checksum: "{{ randAlpha 9 }}"}}
    spec: {hostNetwork: true, containers: [{name: store, image: store, envFrom: [{configMapRef: {name: settings}}]}]}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ .Values.store }} }}}}]
{{ end }}{{ range .Values.logins }}
{{ if and $.Release.IsUpgrade (not (lookup "v1" "Secret" $.Release.Namespace .)) }}{{ fail "give the present password" }}{{ end }}
---
{apiVersion: v1, kind: Secret, metadata: {name: {{ . }} }, stringData: {password: hunter2}}
{{ end }}{{ if .Values.sensitive }}{{ if .Capabilities.APIVersions.Has "example.com/v1" }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: optional}}
{{ end }}{{ end }}{{ if .Values.broken }}{{ fail "the chart is broken" }}{{ end }}
`

// Release is the one that Spec asks for.
var Release = object.Release{Namespace: "shop", Name: "app"}

// Values are those of the chart.
type Values = map[string]any

// Forbidden is the answer to credentials that lack a right.
var Forbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("the test says so"))

// Fixture is one test's cluster and chart.
type Fixture struct {
	*clustertest.Server
	// Context sends its messages to Said.
	Context context.Context

	t      *testing.T
	chart  fetch.Ref
	output *output
}

// New starts a cluster that has the release's namespace.
func New(t *testing.T) *Fixture {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "templates"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "Chart.yaml"), []byte("{apiVersion: v2, name: app, version: 1.0.0}"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "templates", "all.yaml"), []byte(template), 0o600))
	server := clustertest.New(t, Release.NamespaceKey().Stub())
	// An update lets the server judge what the checks find fault with.
	server.Fail("dry-run create ConfigMap shop/Not_A_Name", clustertest.Always, apierrors.NewInvalid(object.ConfigMap, "Not_A_Name", nil))
	said := &output{}
	return &Fixture{
		Server: server, Context: log.To(t.Context(), said, &redact.Set{}),
		t: t, chart: fetch.Ref{Via: fetch.New(), Spec: source.Spec{Chart: folder}}, output: said,
	}
}

// Spec asks for the chart to be deployed with some values. prior is nil for a new resource.
func (f *Fixture) Spec(prior *release.State, values Values) release.Spec {
	encoded, err := json.Marshal(values)
	require.NoError(f.t, err)
	chart, err := f.chart.Get(f.Context)
	require.NoError(f.t, err)
	return release.Spec{
		Settings: release.Settings{Waits: ready.Policy{Timeout: 10 * time.Second, SkipAwait: true}},
		Release:  Release, Driver: "secret", Prior: prior, Began: time.Now(), Peers: noPeers{},
		Owner:        release.Owner{Name: "app", Resource: "resource", Stack: "stack", Provider: "provider", Instance: "instance"},
		Source:       f.chart,
		Render:       draft.Input{Values: draft.Values{Layers: []Values{values}}, Timeout: time.Minute},
		Inputs:       release.Inputs{ChartDigest: chart.Digest, Values: encoded},
		Cluster:      release.Cluster{Client: f.Client},
		Dependencies: dependency.Set{Cluster: f.Client},
	}
}

// Offline turns a Spec into that of a preview which has no cluster.
func Offline(s release.Spec) release.Spec {
	s.Mode = release.Preview
	s.Cluster.Client = nil
	s.Dependencies.Cluster = nil
	return s
}

// ConfigMap is the key of one of the chart's ConfigMaps.
func ConfigMap(name string) object.Key {
	return object.Key{GroupKind: object.ConfigMap, Namespace: Release.Namespace, Name: name}
}

// Records reads the release's records.
func (f *Fixture) Records() storage.Reader {
	return storage.Reader{Cluster: f.Client, Release: Release, Driver: "secret"}
}

// History lists the release's records.
func (f *Fixture) History() storage.History {
	history, err := f.Records().History(f.Context)
	require.NoError(f.t, err)
	return history
}

// RecordKey is the key of the Secret that holds a revision.
func (f *Fixture) RecordKey(revision int) object.Key {
	return object.Key{GroupKind: object.Secret, Namespace: Release.Namespace, Name: f.Records().Key(revision)}
}

// Relabel changes the labels of a record, as someone else would.
func (f *Fixture) Relabel(revision int, changes storage.Labels) {
	record := f.Get(f.RecordKey(revision))
	labels := storage.Labels(record.GetLabels())
	labels.Apply(changes)
	record.SetLabels(labels)
	f.Put(object.Object{Unstructured: record})
}

// ForbidRecords takes away the right to list Secrets.
func (f *Fixture) ForbidRecords() {
	f.Intercept(func(r clustertest.Request) error {
		if r.Verb == "list" && r.Key.GroupKind == object.Secret {
			return Forbidden
		}
		return nil
	})
}

// Said returns the messages so far.
func (f *Fixture) Said() string {
	f.output.mu.Lock()
	defer f.output.mu.Unlock()
	return strings.Join(f.output.lines, "\n")
}

// output implements log.Sink.
type output struct {
	mu    sync.Mutex
	lines []string
}

func (o *output) InfoStatus(string) {}

func (o *output) Info(message string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines = append(o.lines, message)
}

func (o *output) Warning(message string) { o.Info(message) }

func (o *output) Show(lines []log.Line) {
	for _, line := range lines {
		o.Info(line.Text)
	}
}

// noPeers implements release.Peers for a run that has one release.
type noPeers struct{}

func (noPeers) Announce(object.Release, []object.Key, []object.Key) map[object.Key]plan.Rival {
	return nil
}

func (noPeers) Heir(object.Key, object.Release) (object.Release, bool) {
	return object.Release{}, false
}
