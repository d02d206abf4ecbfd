package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// groupSize weighs the start of two clusters against discovery and checkpoints, whose cost grows with a group's square.
const groupSize = 30

// split puts each wanted subject, with its needs, in the first group where it clashes with no other. A group that has
// its needs already comes first, and may grow beyond groupSize. A need that is not wanted is taken from current.
func split(charts corpus.Charts, wanted, current map[string]*subject) [][]*subject {
	needs := map[string][]string{}
	for _, chart := range charts {
		needs[chart.Name] = needsOf(charts, chart.Name)
	}
	// joined returns a group with one more chart and its needs, in the order of charts.
	joined := func(group []*subject, name string) (members []*subject) {
		for _, chart := range charts {
			if chart.Name != name && !slices.Contains(needs[name], chart.Name) && !has(group, chart.Name) {
				continue
			}
			if s, ok := wanted[chart.Name]; ok {
				members = append(members, s)
			} else {
				members = append(members, current[chart.Name])
			}
		}
		return members
	}
	fits := func(group []*subject, name string) bool {
		members := joined(group, name)
		for _, added := range members {
			if !slices.Contains(group, added) && slices.ContainsFunc(members, func(other *subject) bool {
				related := other == added || slices.Contains(needs[added.Name], other.Name)
				return !related && !slices.Contains(needs[other.Name], added.Name) && clash(added, other)
			}) {
				return false
			}
		}
		return true
	}

	var groups [][]*subject
	for _, chart := range charts {
		name := chart.Name
		if wanted[name] == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*subject) bool {
			return len(needs[name]) > 0 && len(joined(group, name)) == len(group)+1 && fits(group, name)
		})
		if i < 0 {
			i = slices.IndexFunc(groups, func(group []*subject) bool { return len(group) < groupSize && fits(group, name) })
		}
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = joined(groups[i], name)
	}
	return groups
}

func has(group []*subject, name string) bool {
	return slices.ContainsFunc(group, func(s *subject) bool { return s.Name == name })
}

// clash reports whether two charts that don't need each other must have separate clusters.
func clash(a, b *subject) bool {
	for _, x := range slices.Compact([]*survey{a.first, a.second}) {
		for _, y := range slices.Compact([]*survey{b.first, b.second}) {
			if x.isDisturbedBy(y) || y.isDisturbedBy(x) {
				return true
			}
		}
	}
	return false
}

func (s *survey) isDisturbedBy(other *survey) bool {
	// Nothing answers an APIService here, and meanwhile no namespace can be deleted.
	if s.hasNamespace && other.hasAPIService {
		return true
	}
	racesFor := func(id string) bool { return slices.Contains(other.objects, id) }
	// The render would depend on which of the two came first.
	changesRender := func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		return slices.Contains(s.asksFor, group)
	}
	return slices.ContainsFunc(s.objects, racesFor) || slices.ContainsFunc(other.apis, changesRender)
}

func TestChartsThatDisturbEachOtherAreApartUnlessOneNeedsTheOther(t *testing.T) {
	charts := corpus.Charts{{Name: "a"}, {Name: "needs-a", Needs: []string{"a"}}, {Name: "b"}, {Name: "plain"}}
	groupsOf := func(a, b *survey) (groups []string) {
		subjects := map[string]*subject{}
		for i, found := range []*survey{a, b, b, {}} {
			subjects[charts[i].Name] = &subject{Chart: charts[i], first: found, second: found}
		}
		for _, group := range split(charts, subjects, subjects) {
			groups = append(groups, namesOf(group))
		}
		return groups
	}
	apart, together := []string{"a needs-a plain", "b"}, []string{"a needs-a b plain"}
	widgets := &survey{objects: []string{"CustomResourceDefinition /widgets"}, apis: []string{"example.com/v1"}}

	assert.Equal(t, apart, groupsOf(widgets, widgets))
	assert.Equal(t, apart, groupsOf(widgets, &survey{asksFor: []string{"example.com"}}))
	assert.Equal(t, together, groupsOf(widgets, &survey{asksFor: []string{"example.org"}}))
	assert.Equal(t, apart, groupsOf(&survey{hasNamespace: true}, &survey{hasAPIService: true}))
	assert.Equal(t, together, groupsOf(&survey{hasNamespace: true}, &survey{hasNamespace: true}))
}
