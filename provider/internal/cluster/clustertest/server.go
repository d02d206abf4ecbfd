// Package clustertest is an API server in memory, for unit tests. It stores what it is sent, and has no validation,
// defaults, managedFields or garbage collector: what depends on those belongs in an end-to-end test.
//
// It uses no socket, so inside a testing/synctest bubble a timeout of minutes passes at once.
package clustertest

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Server is one cluster. It grants every right that Deny has not named, and takes every namespace to exist.
type Server struct {
	// Client reads it. write.To and ask.Of give the other clients.
	Client *kube.Client

	mu         sync.Mutex
	store      store
	writes     []string
	denied     []string
	intercepts []func(Request) error
	buffered   []schema.GroupKind
	logs       map[string]string
	// discoveries counts the requests for the list of all APIs.
	discoveries int
}

// Request is a call about objects.
type Request struct {
	// Verb is get, list, watch, create, update, patch or delete.
	Verb string
	// Key has no name in a list or a watch.
	Key    object.Key
	DryRun bool
	// Body is the JSON of the object, the patch or the options of a deletion.
	Body []byte
}

// String is the form that Writes and Fail use: "create ConfigMap shop/settings", or "dry-run create ...".
func (r Request) String() string {
	if r.DryRun {
		return "dry-run " + r.Verb + " " + r.Key.String()
	}
	return r.Verb + " " + r.Key.String()
}

// New starts a cluster that holds some objects, and whose workloads are ready as soon as they are written.
func New(t testing.TB, objects ...object.Object) *Server {
	t.Helper()
	s := &Server{store: newStore(), logs: map[string]string{}}
	s.Put(objects...)
	client, err := kube.Connect(t.Context(), kube.TargetOf(&rest.Config{Host: "http://cluster.test", Transport: transport{s}, QPS: -1}))
	require.NoError(t, err)
	s.Client = client
	return s
}

// Object parses one object from YAML.
func Object(text string) object.Object {
	content, err := yaml.YAMLToJSON([]byte(text))
	parsed := &unstructured.Unstructured{}
	if err == nil {
		err = parsed.UnmarshalJSON(content)
	}
	if err != nil {
		panic(err)
	}
	return object.Object{Unstructured: parsed, Source: "test.yaml"}
}

// Put stores objects as someone else would, outside the log of writes. One that replaces another keeps its UID.
func (s *Server) Put(objects ...object.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range objects {
		s.store.put(o.DeepCopy())
	}
}

// Remove deletes an object as someone else would, whatever its finalizers.
func (s *Server) Remove(key object.Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.remove(key)
}

// Get returns a copy of an object, or nil.
func (s *Server) Get(key object.Key) *unstructured.Unstructured {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.objects[key].DeepCopy()
}

// Writes returns the requests that have changed the cluster, in order.
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// Discoveries says how often all the APIs have been listed.
func (s *Server) Discoveries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.discoveries
}

// Control replaces Ready as the function that gives each object its status as it is stored.
func (s *Server) Control(controller func(*unstructured.Unstructured)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.controller = controller
}

// Intercept has a function see each request first. It may call the Server's methods, and an error is the answer.
func (s *Server) Intercept(intercept func(Request) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercepts = append(s.intercepts, intercept)
}

// Always is the number of times for a failure that never ends.
const Always = -1

// Fail answers a request, as Request.String words it, with an error of package apierrors for some number of times.
func (s *Server) Fail(request string, times int, err error) {
	s.Intercept(func(r Request) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.String() != request || times == 0 {
			return nil
		}
		times--
		return err
	})
}

func (s *Server) intercept(r Request) error {
	s.mu.Lock()
	intercepts := s.intercepts
	s.mu.Unlock()
	for _, intercept := range intercepts {
		if err := intercept(r); err != nil {
			return err
		}
	}
	return nil
}

// SetClock puts the server's clock ahead of the test's, or behind it.
func (s *Server) SetClock(ahead time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store.ahead = ahead
}

// Now is the time by the server's clock.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.now().Time
}
