package program

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Stack is what the stack's state said of its resources when the program began. A preview makes no call about a deleted
// resource, and --replace withholds the old state.
type Stack struct {
	// err, if set, is why it can't be read.
	err error
	// terms has an entry for every resource.
	terms map[urn.URN]RemovalTerms
	// releases decodes the state of each Release when it is first asked for.
	releases map[urn.URN]func() (*release.State, error)

	once      sync.Once
	instances map[string]bool
}

// RemovalTerms are the options of a Chart that the preview of its removal needs.
type RemovalTerms struct {
	Retained    bool  `json:"retained,omitempty"`
	ProtectData *bool `json:"protectData,omitempty"`
	// AllowDataLoss is that of an explicit provider.
	AllowDataLoss []plan.Permission `json:"allowDataLoss,omitempty"`
	Strict        *StrictTerms      `json:"strict,omitempty"`
}

// TermsFor returns those of a Chart, beyond what the stack's config says.
func TermsFor(run *Run, in *input.Inputs, retained bool) RemovalTerms {
	explicit := run.consent.explicit
	return RemovalTerms{
		Retained: retained, ProtectData: cmp.Or(in.ProtectData, explicit.Protect), AllowDataLoss: explicit.AllowLoss, Strict: strictTerms(run, in),
	}
}

// ErrNoAnswer is why a stack can't be read, if nothing else says so.
var ErrNoAnswer = errors.New("the engine gave no answer")

// NewStack takes the terms of every resource, and the encoded state of each Release. err is why there are none.
func NewStack(terms map[urn.URN]RemovalTerms, states map[urn.URN]string, err error) *Stack {
	s := &Stack{err: err, terms: terms, releases: map[urn.URN]func() (*release.State, error){}}
	for name, encoded := range states {
		s.releases[name] = sync.OnceValues(func() (*release.State, error) { return release.DecodeState(encoded) })
	}
	return s
}

// Has reports whether a resource of any type is in the stack.
func (s *Stack) Has(name urn.URN) bool {
	_, exists := s.terms[name]
	return exists
}

// termsOf returns those of a Release's Chart.
func (s *Stack) termsOf(name urn.URN) RemovalTerms {
	chart, _ := urn.ChartOf(name)
	return s.terms[chart]
}

// retains reports that the engine drops a Release without a Delete. The Release's own state has the last word, since
// a Chart's outputs stay as they were when an update fails.
func (s *Stack) retains(name urn.URN) bool {
	if state, _ := s.state(name); state != nil && state.Retained != nil {
		return *state.Retained
	}
	return s.termsOf(name).Retained
}

// state returns that of a Release, or nil if it has none. isRead is false if that can't be told.
func (s *Stack) state(name urn.URN) (_ *release.State, isRead bool) {
	if s.releases[name] == nil {
		return nil, s.err == nil
	}
	state, err := s.releases[name]()
	return state, err == nil
}

// states yields those that can be read, in the order of their URNs.
func (s *Stack) states(yield func(*release.State) bool) {
	for _, name := range slices.Sorted(maps.Keys(s.releases)) {
		if state, err := s.releases[name](); err == nil && !yield(state) {
			return
		}
	}
}

// heldInstances returns the instances that label the records of the stack's releases.
func (s *Stack) heldInstances() map[string]bool {
	s.once.Do(func() {
		s.instances = map[string]bool{}
		for state := range s.states {
			s.instances[state.Instance] = state.Instance != ""
		}
	})
	return s.instances
}
