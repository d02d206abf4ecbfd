package review

import (
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// riskFinder finds what needs a second look. Each sort of risk has a method, in the file of its subject.
type riskFinder struct {
	Change plan.Change
	Masks  Masks
	// UnknownLookups is as in Review.
	UnknownLookups bool
}

func (r Review) finder() riskFinder { return riskFinder{r.Change, r.Masks, r.UnknownLookups} }

func (r riskFinder) risks(entries []*entry) []Risk {
	return slices.Concat(
		r.dataRisks(), r.majorVersions(entries), r.scaledToZero(entries), r.certificates(entries), r.recreations(entries),
		r.grants(entries), r.privileged(entries), r.exposed(entries), r.images(entries), r.restarted(entries), r.hookRisks(entries),
	)
}

// notChecked lists the risks that can't be ruled out, for want of an object's old side.
func (r riskFinder) notChecked(entries []*entry) (texts []string) {
	var questions grouping[*entry]
	for _, renewal := range r.renewals(entries) {
		if !renewal.certain {
			questions.add("a new certificate, under pods that aren't restarted, in", renewal.secret)
		}
	}
	for _, question := range questions.texts {
		texts = append(texts, "whether there is "+question+" "+namesOf(questions.members[question]))
	}
	return texts
}

func (r riskFinder) risk(kind RiskKind, message string, about ...*entry) Risk {
	risk := Risk{Kind: kind, Message: r.Masks.text(message)}
	for _, e := range about {
		risk.Objects = append(risk.Objects, e.Object)
	}
	return risk
}

func (r riskFinder) routine(kind RiskKind, message string, about ...*entry) Risk {
	risk := r.risk(kind, message, about...)
	risk.Routine = true
	return risk
}

// alike gives one risk for all the objects of which the same is said. It is routine if it is for each of them.
func (r riskFinder) alike(kind RiskKind, said grouping[*entry], isRoutine func(*entry) bool) (risks []Risk) {
	for _, text := range said.texts {
		members := said.members[text]
		risk := r.risk(kind, namesOf(members)+" "+text, members...)
		risk.Routine = !slices.ContainsFunc(members, func(e *entry) bool { return !isRoutine(e) })
		risks = append(risks, risk)
	}
	return risks
}

// lacksOldSide reports an object that may change, and of which it is not known what it was.
func (e *entry) lacksOldSide() bool { return e.Action == string(plan.Update) && !e.compared }

func namesOf(entries []*entry) string {
	refs := make([]Ref, len(entries))
	for i, e := range entries {
		refs[i] = e.Object
	}
	return names(refs)
}
