package check

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var quotaCheck = Check{
	Name:  validate.Quota,
	Doc:   "Each object can fit its namespace's ResourceQuotas.",
	Needs: []Need{NeedsRender},
	Run:   checkQuotas,
}

// checkQuotas reports the objects that can never fit, and warns of the quotas that have too little left for the whole update.
func checkQuotas(_ context.Context, p *Prepared) (Report, error) {
	r := p.judged(validate.Quota)
	var ledger admission.Ledger
	for _, w := range p.Server.Writes {
		charge(&ledger, w)
	}
	for _, o := range ledger.Overdrafts() {
		r.add(validate.Fault{Object: o.Quota, By: o.Payers, Warning: true, Detail: fmt.Sprintf(
			"it has too little left for %s, unless other objects go: they would bring it to %s", log.Some(o.Payers, 3), o.Needs)})
	}
	return r, nil
}

func charge(ledger *admission.Ledger, w *apiserver.Write) {
	replacesHook := w.Hook != nil && w.Step.Live.Object != nil && w.Made == nil
	switch {
	case w.IsIdleHook(), w.HasUnknownLive(), replacesHook:
	case w.IsRunningHook():
		ledger.Borrow(w.Key(), w.Charges)
	case w.Made == nil:
		ledger.Add(w.Key(), w.Charges, 1)
	case w.Kind() == object.CronJob:
		ledger.Borrow(w.Key(), w.Charges)
	default:
		rollout := w.Made.Rollout
		ledger.Add(w.Key(), w.Charges, rollout.Wanted-rollout.Present)
		if w.Made.Replaces {
			ledger.Add(w.Key(), admission.Growth(w.Made.Freed, w.Charges), min(rollout.Present, rollout.Wanted))
		}
		if rollout.Surges() {
			ledger.Borrow(w.Key(), w.Charges)
		}
	}
}
