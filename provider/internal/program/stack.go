package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// storedStack is what the stack's state says of its resources.
type storedStack struct {
	// fault, if set, is why it can't be read.
	fault error
	// terms has an entry for every resource.
	terms map[resource.URN]removalTerms
	// releases decodes the state of each Release when it is first asked for.
	releases map[resource.URN]func() (*release.State, error)
}

var errNoEngineCall = errors.New("the engine gave no answer")

// stack reads the stack's state, once, since a preview makes no call about a deleted resource and --replace withholds
// the old state. That works only while the program runs, and m is nil unless that has a Chart.
func (m *monitor) stack(ctx context.Context) storedStack {
	if m == nil || m.builtin == "" {
		return storedStack{fault: errNoEngineCall}
	}
	m.reading.Do(func() {
		answer, err := m.invoke(ctx, "readStackResourceOutputs", "stackName", m.stackName)
		resources := answer.Get("outputs")
		if !resources.IsMap() {
			m.stored.fault = cmp.Or(err, errNoEngineCall)
			return
		}
		m.stored = storedStack{terms: map[resource.URN]removalTerms{}, releases: map[resource.URN]func() (*release.State, error){}}
		for text := range resources.AsMap().All {
			var terms removalTerms
			recode(known(at(answer, "outputs", text, "outputs", removalOutput)), &terms)
			urn, applied := resource.URN(text), at(answer, "outputs", text, "outputs", appliedOutput)
			if m.stored.terms[urn] = terms; applied.IsString() && urn.Type() == spec.Release {
				m.stored.releases[urn] = sync.OnceValues(func() (*release.State, error) { return decodeState(property.Map{}.Set(appliedOutput, applied)) })
			}
		}
	})
	return m.stored
}

func (s storedStack) has(urn resource.URN) bool {
	_, exists := s.terms[urn]
	return exists
}

// termsOf returns those of a Release's Chart.
func (s storedStack) termsOf(release resource.URN) removalTerms {
	chart, _ := chartOf(release)
	return s.terms[chart]
}

// states yields those that can be read, in the order of their URNs.
func (s storedStack) states(yield func(resource.URN, *release.State) bool) {
	for _, urn := range slices.Sorted(maps.Keys(s.releases)) {
		if state, err := s.releases[urn](); err == nil && !yield(urn, state) {
			return
		}
	}
}

// storedState returns a resource's state, or nil if it has none. ok is false if the stack can't be read.
func (h *provider) storedState(ctx context.Context, urn resource.URN) (state *release.State, ok bool) {
	stack := h.monitor.Load().stack(ctx)
	if stack.releases[urn] == nil {
		return nil, stack.fault == nil
	}
	state, err := stack.releases[urn]()
	return state, err == nil
}

// stackInstances holds the instance of each release in the stack's state.
func (h *provider) stackInstances(ctx context.Context) map[string]bool {
	instances := map[string]bool{}
	for _, state := range h.monitor.Load().stack(ctx).states {
		instances[state.Instance] = true
	}
	return instances
}
