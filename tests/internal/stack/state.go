package stack

import (
	"encoding/json"
	"strings"

	"github.com/stretchr/testify/require"
)

// State is a stack's exported state. Its secrets stay encrypted.
type State struct {
	// Text is the whole export.
	Text      string
	Resources []Resource
}

// Resource is a resource in a stack's state.
type Resource struct {
	URN, Type, ID, Parent, Provider string
	Inputs, Outputs                 map[string]any
	Dependencies, InitErrors        []string
	Protect, RetainOnDelete         bool
	StackTrace                      []any
}

// Find returns the resource with a type and a logical name, or nil.
func (s State) Find(resourceType, name string) *Resource {
	for i, resource := range s.Resources {
		if resource.Type == resourceType && strings.HasSuffix(resource.URN, "::"+name) {
			return &s.Resources[i]
		}
	}
	return nil
}

// State exports the stack's state.
func (s *Stack) State(flags ...string) State {
	s.t.Helper()
	text := s.Stdout(append([]string{"stack", "export"}, flags...)...)
	var export struct {
		Deployment struct{ Resources []Resource }
	}
	require.NoError(s.t, json.Unmarshal([]byte(text), &export))
	return State{Text: text, Resources: export.Deployment.Resources}
}

// Outputs returns the stack's outputs, with secrets revealed.
func (s *Stack) Outputs() map[string]any {
	s.t.Helper()
	var outputs map[string]any
	require.NoError(s.t, json.Unmarshal([]byte(s.Stdout("stack", "output", "--json", "--show-secrets")), &outputs))
	return outputs
}
