package review

import (
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

const templateSize = "spec.volumeClaimTemplates.spec.resources.requests.storage"

// growths describes the steps that make a StatefulSet's claims larger. Their sizes are as secret as its templates'.
func (r Review) growths(set plan.Step) (entries []*entry) {
	var oldMark, newMark diff.Mark
	if r.Masks.isNearSecret(set.Key(), templateSize) {
		oldMark = diff.Secret
		newMark = diff.Secret
	}
	if r.Masks.Unknown.HasLike(set.Key(), templateSize) {
		newMark = diff.Unknown
	}
	for _, step := range set.Growth.Steps {
		e := newEntry(r.Masks, step)
		e.compared = true
		e.Edits = []Edit{{Edit: r.Masks.edit(diff.Edit{
			Path: strings.Join(plan.SizePath, "."),
			Old:  marked(object.Field[any](step.Live.Whole().Object, plan.SizePath...), oldMark),
			New:  marked(object.Field[any](step.Object.Object, plan.SizePath...), newMark),
		})}}
		entries = append(entries, e)
	}
	return entries
}

// claimRisks tells what becomes of the claims that a StatefulSet has already, where that is not what its templates say.
func (r Review) claimRisks() (risks []Risk) {
	for _, set := range r.Change.Writes {
		found := set.Growth.Risks
		isUnread := set.Action != plan.Create && set.Live.Whole() == nil
		switch {
		case !r.Change.Request.Policy.GrowsClaims(set.Declared):
			continue
		case r.Masks.Unknown.HasLike(set.Key(), templateSize) && set.Action != plan.Create:
			found = []plan.ClaimRisk{{Claims: plan.Claims(set.Declared), Text: "may have to grow, to a size that is not known yet"}}
		case isUnread && r.Change.Request.Offline:
			found = offlineRisks(set.Declared, r.manifestsOf(set))
		}
		for _, risk := range found {
			if len(risk.Claims) > 0 {
				risks = append(risks, r.Masks.claimRisk(risk))
			}
		}
	}
	return risks
}

// offlineRisks goes by the manifests alone.
func offlineRisks(set object.Object, earlier []object.Object) (risks []plan.ClaimRisk) {
	for _, template := range plan.ClaimTemplates(set, earlier) {
		add := func(text string) { risks = append(risks, plan.ClaimRisk{Claims: template.Claims(set), Text: text}) }
		if template.Grows {
			add("will grow only if the StorageClass allows volume expansion, which was not checked")
		}
		if template.Shrinks {
			add(plan.CannotShrink)
		}
		for _, field := range template.Fixed {
			add(plan.CannotChange(field))
		}
	}
	return risks
}

func (m Masks) claimRisk(found plan.ClaimRisk) Risk {
	risk := Risk{Kind: Storage}
	var claims []string
	for _, claim := range found.Claims {
		ref := m.ref(claim)
		risk.Objects = append(risk.Objects, ref)
		claims = append(claims, ref.Name)
	}
	claims[0] = risk.Objects[0].String()
	risk.Message = m.text(log.Some(claims, 10) + " " + found.Text)
	return risk
}
