package conformance

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// changed is the revision that the upgrade asks for.
func (s *subject) changed() corpus.Chart {
	chart := s.Chart
	chart.Inputs = map[string]any{}
	if values := s.upgradeValues(); values != nil {
		chart.Inputs["values"] = values
	}
	return chart
}

// upgraded is that revision with the remedy for its refusal, if there is one.
func (s *subject) upgraded() corpus.Chart {
	chart := s.changed()
	if r := refusalOf(s); r.Refused == upgrades {
		maps.Copy(chart.Inputs, r.Remedy)
	}
	return chart
}

// upgradedIfPossible is the revision that the upgrade must end at.
func (s *subject) upgradedIfPossible() corpus.Chart {
	if s.staysOlder() {
		return s.installed()
	}
	return s.upgraded()
}

func (g *group) upgrade() {
	g.previewRefusals()
	g.writeProgram((*subject).upgradedIfPossible)
	// Apart, so that one chart's failed preview doesn't stop the others' upgrades.
	byField := g.previewByField()
	g.stack.WantReport()
	previewed := g.pulumi("preview")
	documents, before := g.stack.Documents(), g.liveObjects()
	outcomes := g.pulumi("up", "--skip-preview", "--continue-on-error")
	refused := g.attemptRefusals()

	live, records := g.liveObjects(), map[string]record{}
	g.each(upgrades, func(s *subject) error {
		r, err := recordOf(g.helm, s.Chart)
		if err != nil {
			return err
		}
		records[s.Name] = r
		if s.staysOlder() {
			same := r.rendered(s.Namespace)
			_, changed := side{same, same, indexed(live[s.Name])}.equals(side{same, same, indexed(g.firstObjects[s.Name])})
			return errors.Join(refused[s.Name].refusedWith(refusalOf(s).Message), r.deployedAt(1), changed)
		}
		return errors.Join(previewed[s.Name].did("update"), outcomes[s.Name].did("update"), r.deployedAt(2), s.reached(r, live[s.Name]))
	})
	g.compareUpgrades(records, live)
	g.checkReviews(previewed, byField, documents, before, live)
	for _, o := range live[""] {
		if o.Object["type"] != "helm.sh/release.v1" {
			g.t.Errorf("%s belongs to no chart, so it was not compared", describe(o))
		}
	}
}

// previewRefusals previews each refused upgrade alone and with no remedy, since the first error ends a preview.
func (g *group) previewRefusals() {
	g.each(upgrades, func(refused *subject) error {
		if refusalOf(refused).Refused != upgrades {
			return errNotChecked
		}
		g.writeProgram(func(s *subject) corpus.Chart {
			if s == refused {
				return s.changed()
			}
			return s.installed()
		})
		outcomes, _ := g.tryPulumi("preview")
		return outcomes[refused.Name].refusedWith(refusalOf(refused).Message)
	})
}

// attemptRefusals asks for the upgrades that have no remedy, with no preview to stop them, and then takes that back.
func (g *group) attemptRefusals() map[string]outcome {
	if !slices.ContainsFunc(g.subjects, (*subject).staysOlder) {
		return nil
	}
	g.writeProgram((*subject).upgraded)
	defer g.writeProgram((*subject).upgradedIfPossible)
	outcomes, _ := g.tryPulumi("up", "--skip-preview", "--continue-on-error")
	return outcomes
}

// reached checks that a changed value is in the record, and in each object where `helm template` puts it.
func (s *subject) reached(r record, live []*unstructured.Unstructured) error {
	var faults []error
	if !s.fromOlder && !strings.Contains(string(r.Config), marker) {
		faults = append(faults, errors.New("the record lacks the changed value"))
	}
	for _, name := range s.change.reaches {
		if !slices.ContainsFunc(live, func(o *unstructured.Unstructured) bool {
			return o.GetKind()+" "+o.GetName() == name && strings.Contains(fmt.Sprint(o.Object), marker)
		}) {
			faults = append(faults, fmt.Errorf("%s lacks the changed value", name))
		}
	}
	return errors.Join(faults...)
}

func (g *group) compareUpgrades(records map[string]record, live map[string][]*unstructured.Unstructured) {
	helmUpgraded := func(s *subject) bool { return !s.staysOlder() && !g.references[s.Name].TooLarge }
	g.each(sameRecord, func(s *subject) error {
		if !helmUpgraded(s) {
			return errNotChecked
		}
		_, err := records[s.Name].equals(g.references[s.Name].Upgraded, s.second.generated)
		return err
	})
	g.each(sameObjects, func(s *subject) error {
		if !helmUpgraded(s) {
			return errNotChecked
		}
		reference := g.references[s.Name]
		helms := side{reference.Installed.rendered(s.Namespace), reference.Upgraded.rendered(s.Namespace), indexed(reference.Live)}
		ours := side{g.firstRecords[s.Name].rendered(s.Namespace), records[s.Name].rendered(s.Namespace), indexed(live[s.Name])}
		excused, err := ours.equals(helms, s.second.repeats...)
		g.results.note(s, func(r *result) { r.compared, r.generated = len(helms.live), excused })

		// The control: had the upgrade written nothing, the comparison must have failed.
		ours.live = indexed(g.firstObjects[s.Name])
		if _, control := ours.equals(helms); control == nil && (s.fromOlder || len(s.change.reaches) > 0) {
			return errors.New("the objects from before the upgrade pass for Helm's after it")
		}
		return err
	})
}
