package conformance

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func (g *group) destroy() {
	playControllers(g.t, g.cluster, g.subjects)
	g.attemptRefusedDestroys()
	outcomes := g.pulumi("destroy", "--skip-preview", "--continue-on-error")
	left := g.liveObjects()
	all := slices.Concat(slices.Collect(maps.Values(left))...)
	g.each(destroys, func(s *subject) error {
		reasons := map[string]int{}
		faults := []error{outcomes[s.Name].did("delete")}
		for _, o := range left[s.Name] {
			fromFolder := releaseOf(o) == "" && (s.first.inFolder(o) || s.second.inFolder(o))
			if reason, err := whyLeft(o, fromFolder, all); err == nil {
				reasons[reason]++
			} else {
				faults = append(faults, fmt.Errorf("%w, written by %s", err, cluster.Field(o, ".metadata.managedFields[*].manager")))
			}
		}
		g.results.note(s, func(r *result) { r.left = reasons })
		return errors.Join(faults...)
	})
	for _, o := range left[""] {
		assert.Fail(g.t, "destroy left "+describe(o))
	}
}

// attemptRefusedDestroys destroys alone each chart whose destroy must fail, and then gives it its remedy.
func (g *group) attemptRefusedDestroys() {
	g.each(destroys, func(refused *subject) error {
		r := refusalOf(refused)
		if r.Refused != destroys {
			return errNotChecked
		}
		urn := fmt.Sprintf("urn:pulumi:dev::%s::%s::%s", stack.Project, corpus.Helmchain, refused.Name)
		target := []string{"--skip-preview", "--target-dependents", "--target", urn}
		outcomes, _ := g.tryPulumi(append([]string{"destroy"}, target...)...)
		g.writeProgram(func(s *subject) corpus.Chart {
			chart := s.upgradedIfPossible()
			if s == refused {
				maps.Copy(chart.Inputs, r.Remedy)
			}
			return chart
		})
		g.pulumi(append([]string{"up"}, target...)...)
		return outcomes[refused.Name].refusedWith(r.Message)
	})
}
