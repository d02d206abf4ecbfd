package clustertest

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// BufferWatches holds back the watches of some kinds until they end, headers and all, as a proxy may.
func (s *Server) BufferWatches(kinds ...schema.GroupKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffered = kinds
}

func (s *Server) buffers(kind schema.GroupKind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.buffered, kind)
}

// SetLog gives "POD/CONTAINER" or "POD/CONTAINER/previous" a log, which is served whole for as long as the pod exists.
func (s *Server) SetLog(source, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs[source] = text
}

// LoseLog has a log answered as the kubelet does once its container is removed: with status 200, and an error for a body.
func (s *Server) LoseLog(source string) { s.SetLog(source, lostLog) }

const lostLog = "no such container"

func (t transport) log(request *http.Request, pod object.Key) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	source := pod.Name + "/" + request.URL.Query().Get("container")
	if request.URL.Query().Has("previous") {
		source += "/previous"
	}
	text, has := t.logs[source]
	if !has || t.store.objects[pod] == nil {
		return nil, errNoSuchPath
	}
	if request.URL.Query().Get("tailLines") == "0" && text != lostLog {
		text = ""
	}
	return io.NopCloser(strings.NewReader(text)), nil
}
