package ready

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// scene is a cluster in which only the test changes statuses, on a clock of its own.
type scene struct {
	*clustertest.Server
	t     *testing.T
	ctx   context.Context
	start time.Time

	mu           sync.Mutex
	lines, infos []string
	requests     []string
}

func play(t *testing.T, name string, test func(*testing.T, *scene)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &scene{Server: clustertest.New(t), t: t, start: time.Now()}
			s.ctx = log.To(t.Context(), s, &redact.Set{})
			s.Control(func(*unstructured.Unstructured) {})
			s.Intercept(func(r clustertest.Request) error {
				s.add(&s.requests, r.Verb+" "+r.Key.Kind)
				return nil
			})
			test(t, s)
		})
	})
}

func (s *scene) add(list *[]string, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, text)
}

func (s *scene) times(request string) int {
	return len(slices.DeleteFunc(slices.Clone(s.requests), func(r string) bool { return r != request }))
}

func (s *scene) InfoStatus(message string) { s.add(&s.lines, message) }
func (s *scene) Info(message string)       { s.add(&s.infos, message) }
func (s *scene) Warning(string)            {}
func (s *scene) Show([]log.Line)           {}

// put stores "apiVersion Kind name", with more fields as YAML on one line, under the controller that owns it, if any.
func (s *scene) put(head, fields string, owner ...object.Key) object.Key {
	words := strings.Fields(head)
	o := clustertest.Object(fmt.Sprintf("{apiVersion: %s, kind: %s, %s}", words[0], words[1], fields))
	o.SetNamespace("ns")
	o.SetName(words[2])
	for _, key := range owner {
		controller := s.Get(key)
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(controller, controller.GroupVersionKind())})
	}
	s.Put(o)
	return o.Key()
}

// workload stores a Deployment or a StatefulSet that wants one pod, and has so many ready.
func (s *scene) workload(kind, name string, ready int) Target {
	key := s.put("apps/v1 "+kind+" "+name, fmt.Sprintf(`metadata: {annotations: {%s: "2"}},
spec: {replicas: 1, selector: {matchLabels: {app: a}}, updateStrategy: {type: RollingUpdate}},
status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: %d, currentRevision: new, updateRevision: new}`, revisionAnnotation, ready))
	return Target{Key: key, Check: builtIn(key.GroupKind)}
}

func (s *scene) job(spec, status string) object.Key {
	return s.put("batch/v1 Job job", "spec: {selector: {matchLabels: {app: a}}, "+spec+"}, status: {"+status+"}")
}

// pod stores one whose container is in some state.
func (s *scene) pod(name, metadata, policy, state string, owner ...object.Key) object.Key {
	if !strings.Contains(metadata, "labels") {
		metadata = "labels: {app: a}, " + metadata
	}
	return s.put("v1 Pod "+name, fmt.Sprintf(`metadata: {%s}, spec: {restartPolicy: %s, containers: [{name: main}]},
status: {containerStatuses: [{name: main, state: %s}]}`, metadata, policy, state), owner...)
}

func (s *scene) warn(about object.Key, reason, message string) {
	field := "spec.containers{main}"
	if reason == "FailedMount" || reason == "FailedCreate" {
		field = ""
	}
	s.put("v1 Event "+reason, fmt.Sprintf("type: Warning, reason: %s, message: %q, lastTimestamp: %q, involvedObject: {uid: %s, fieldPath: %q}",
		reason, message, time.Now().Format(time.RFC3339), s.Get(about).GetUID(), field))
}

func (s *scene) trail(key object.Key) Target {
	stored := s.Get(key)
	api, err := s.Client.API(s.ctx, stored.GroupVersionKind())
	require.NoError(s.t, err)
	return Target{Key: key, Check: Finished, Trail: Follow(s.ctx, s.Client, api, stored)}
}

// at does something so many seconds from the start.
func (s *scene) at(seconds float64, do func()) {
	time.AfterFunc(time.Until(s.start.Add(time.Duration(seconds*float64(time.Second)))), do)
}

// wait has five minutes, and returns the seconds since the start.
func (s *scene) wait(targets ...Target) (seconds float64, err error) {
	err = Wait{Cluster: s.Client, Stage: "stage", Goal: "ready", Timeout: 5 * time.Minute}.For(s.ctx, targets)
	synctest.Wait()
	return time.Since(s.start).Seconds(), err
}

const (
	complete   = `conditions: [{type: Complete, status: "True"}]`
	outOfTries = `conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]`
	outOfTime  = `conditions: [{type: Failed, status: "True", reason: DeadlineExceeded}]`
)
