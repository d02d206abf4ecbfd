package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const auditFile = "audit.log"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: [` + rigUser + `, "system:apiserver"]}
- {level: Metadata, verbs: [watch], omitStages: [ResponseComplete]}
- {level: Metadata}
`

// Request is an entry of the API server's audit log.
type Request struct {
	Time      time.Time
	User      string
	UserAgent string
	Verb      string
	URI       string
	Code      int
	Object    Target
}

// Target is what a request was about. It is empty for discovery.
type Target struct {
	APIGroup, Resource, Subresource, Namespace, Name string
}

// IsWrite reports whether the request tried to change something, even as a dry run.
func (r Request) IsWrite() bool {
	return !slices.Contains([]string{"get", "head", "list", "watch"}, r.Verb) && !r.IsReview()
}

// IsReview reports a question about the caller's own rights or identity, which is a POST that stores nothing.
func (r Request) IsReview() bool { return strings.HasPrefix(r.Object.Resource, "selfsubject") }

// IsDryRun reports a write that asked for nothing to be stored.
func (r Request) IsDryRun() bool { return strings.Contains(r.URI, "dryRun=All") }

// auditLog is as much of the file as has been parsed. Tests poll it, and it grows to many megabytes.
type auditLog struct {
	mu       sync.Mutex
	parsed   int
	requests []Request
}

// Audit returns the answered requests of all the kubeconfigs that the cluster has handed out, oldest first.
func (c *Cluster) Audit() ([]Request, error) {
	c.audit.mu.Lock()
	defer c.audit.mu.Unlock()
	text, err := os.ReadFile(c.path(auditFile))
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(text[c.audit.parsed:]) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // still being written
		}
		request, err := parseRequest(line)
		if err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		c.audit.parsed += len(line)
		c.audit.requests = append(c.audit.requests, request)
	}
	return slices.Clone(c.audit.requests), nil
}

func parseRequest(line []byte) (Request, error) {
	var e struct {
		RequestReceivedTimestamp    time.Time
		User                        struct{ Username string }
		UserAgent, Verb, RequestURI string
		ResponseStatus              struct{ Code int }
		ObjectRef                   Target
	}
	err := json.Unmarshal(line, &e)
	return Request{
		Time: e.RequestReceivedTimestamp, User: e.User.Username, UserAgent: e.UserAgent,
		Verb: e.Verb, URI: e.RequestURI, Code: e.ResponseStatus.Code, Object: e.ObjectRef,
	}, err
}
