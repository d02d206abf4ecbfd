package check

import (
	"context"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

var admissionPolicyCheck = Check{
	Name:  validate.AdmissionPolicy,
	Doc:   "No ValidatingAdmissionPolicy or MutatingAdmissionPolicy refuses a write.",
	Needs: []Need{NeedsRender},
	Run:   checkAdmissionPolicies,
}

func checkAdmissionPolicies(_ context.Context, p *Prepared) (Report, error) {
	r := p.judged(validate.AdmissionPolicy)
	r.NotChecked = slices.Clone(p.Server.UnknownPolicies)
	if webhooks := slices.Compact(slices.Sorted(slices.Values(p.Server.Webhooks))); len(webhooks) > 0 {
		r.notChecked("what the admission webhooks of %s make of the chart's objects", strings.Join(webhooks, ", "))
	}
	return r, nil
}
