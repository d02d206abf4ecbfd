package clustertest

import (
	"encoding/json"
	"net/http"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
)

// Deny makes access reviews say no to some rights, such as "create configmaps". The requests themselves still pass.
func (s *Server) Deny(rights ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Whoever lacks a right is no administrator.
	s.denied = slices.Concat(s.denied, rights, []string{"* *"})
}

func (t transport) review(request *http.Request) (any, error) {
	var review authorizationv1.SelfSubjectAccessReview
	body, err := jsonBody(request)
	if err == nil {
		err = json.Unmarshal(body, &review)
	}
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	asked := review.Spec.ResourceAttributes
	review.Status.Allowed = !slices.Contains(t.denied, asked.Verb+" "+asked.Resource)
	return review, nil
}
