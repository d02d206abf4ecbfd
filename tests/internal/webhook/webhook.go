// Package webhook is a real admission webhook for tests. It listens on its Service's loopback cluster IP, so the API
// server reaches it as it would a pod, and is refused until the test starts it.
package webhook

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// Port is the port to give the Service and the webhook's clientConfig. Only root could listen on the usual 443.
const Port = 9443

// Review is a request that the webhook has answered.
type Review struct {
	Time                             time.Time
	Operation, Kind, Namespace, Name string
	DryRun                           bool
	// User is the name of whoever sent the request.
	User string
	// Object is the new object, or the old one for a deletion.
	Object *unstructured.Unstructured
}

// Verdict is the answer to a review. The zero value admits the object unchanged.
type Verdict struct {
	// Deny, if set, is the reason to refuse the request.
	Deny string
	// Patch is a JSON Patch. Only a mutating webhook may give one.
	Patch string
}

// Server is the webhook behind one Service. It answers on every path.
type Server struct {
	// CABundle is the value for clientConfig.caBundle, in base64.
	CABundle string

	t           testing.TB
	kube        *cluster.Kube
	service     string
	certificate tls.Certificate
	http        *http.Server

	mu      sync.Mutex
	decide  func(Review) Verdict
	reviews []Review
}

// New prepares a webhook for a Service in k's namespace, which need not exist yet. It doesn't listen until Start.
func New(t testing.TB, k *cluster.Kube, service string) *Server {
	t.Helper()
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey(service+"."+k.Namespace+".svc", nil, nil)
	require.NoError(t, err)
	certificate, err := tls.X509KeyPair(certPEM, keyPEM)
	require.NoError(t, err)
	s := &Server{
		CABundle: base64.StdEncoding.EncodeToString(certPEM),
		t:        t, kube: k, service: service, certificate: certificate,
		decide: func(Review) Verdict { return Verdict{} },
	}
	t.Cleanup(s.Stop)
	return s
}

// ClientConfig returns the clientConfig that reaches this webhook, as YAML on one line.
func (s *Server) ClientConfig() string {
	return "{caBundle: " + s.CABundle + ", service: {namespace: " + s.kube.Namespace + ", name: " + s.service +
		", port: " + strconv.Itoa(Port) + "}}"
}

// Start waits for the Service to exist, and then listens on its cluster IP.
func (s *Server) Start() {
	s.t.Helper()
	ip := cluster.Field(s.kube.WaitFor("Service", s.service, cluster.Exists), ".spec.clusterIP")
	require.True(s.t, net.ParseIP(ip).IsLoopback(), "Service %s has no loopback cluster IP: %q", s.service, ip)
	listener, err := tls.Listen("tcp", net.JoinHostPort(ip, strconv.Itoa(Port)),
		&tls.Config{Certificates: []tls.Certificate{s.certificate}})
	require.NoError(s.t, err)
	server := &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	s.http = server
	go func() { _ = server.Serve(listener) }() // ends with Stop
}

// Stop drops all connections and refuses new ones. The webhook can be started again.
func (s *Server) Stop() {
	if s.http != nil {
		_ = s.http.Close()
	}
}

// Decide sets how later reviews are answered. The default admits everything.
func (s *Server) Decide(decide func(Review) Verdict) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.decide = decide
}

// Reviews returns what the webhook has seen, oldest first.
func (s *Server) Reviews() []Review {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reviews)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var body admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.Request == nil {
		http.Error(w, "not an admission review", http.StatusBadRequest)
		return
	}
	request := body.Request
	review := Review{
		Time: time.Now(), Operation: string(request.Operation), Kind: request.Kind.Kind,
		Namespace: request.Namespace, Name: request.Name, DryRun: request.DryRun != nil && *request.DryRun,
		User: request.UserInfo.Username, Object: &unstructured.Unstructured{},
	}
	raw := request.Object.Raw
	if request.Operation == admissionv1.Delete {
		raw = request.OldObject.Raw
	}
	if err := review.Object.UnmarshalJSON(raw); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	s.mu.Lock()
	s.reviews = append(s.reviews, review)
	decide := s.decide
	s.mu.Unlock()

	verdict := decide(review)
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: verdict.Deny == ""}
	if verdict.Deny != "" {
		response.Result = &metav1.Status{Code: http.StatusForbidden, Message: verdict.Deny}
	} else if verdict.Patch != "" {
		response.Patch, response.PatchType = []byte(verdict.Patch), new(admissionv1.PatchTypeJSONPatch)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: body.TypeMeta, Response: response})
}
