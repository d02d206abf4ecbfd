// Package check finds, before anything is written, the reasons why a release's change would fail.
//
// Each check is one value in All, and Run is the way in. What several checks share is worked out once, as a Prepared.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
)

// Check is one reason to look for.
type Check struct {
	// Name ends each of its findings. It is an input of users' programs, and so never changes.
	Name validate.Check
	// Doc is its line in the reference: what holds if it finds nothing.
	Doc string
	// Needs lists what it can't run without.
	Needs []Need
	// OnlyWarns says that it finds no errors, so that skipChecks leaves nothing to run it for.
	OnlyWarns bool
	// Missed, if set, names what goes unchecked when a need is not met. It may give nothing, if the user won't miss it.
	Missed func(Release) string
	// Run only reads. It fails if it can't go on, and not for what it finds.
	Run func(context.Context, *Prepared) (Report, error)
}

// Need is something that a check can't run without.
type Need struct {
	isMet func(Release) bool
	// lack ends the `not checked` line. A need has none if its lack is the usual case, and nothing to tell of.
	lack string
}

// The needs. Without NeedsRender, a check also runs for a repair and an uninstall.
// NeedsPreview is met in an update too, if strictChecks lists the check.
var (
	NeedsRender      = Need{isMet: func(r Release) bool { return r.Draft != nil }}
	NeedsPreview     = Need{isMet: func(r Release) bool { return r.Preview }}
	NeedsCluster     = Need{func(r Release) bool { return r.Model != nil && !r.Model.Offline() }, "this preview is offline"}
	NeedsKnownInputs = Need{func(r Release) bool { return r.Draft == nil || !r.Draft.HasUnknowns() }, "some inputs are not known yet"}
)

// Report is what one check has found.
type Report struct {
	// Findings get the check's name from Run, which also masks their secrets and drops those about unknown fields.
	Findings []validate.Fault
	// NotChecked completes "not checked: ", once for each thing that it had to take on trust.
	NotChecked []string
	// MissingAPIs names those that another Chart of the program might bring.
	MissingAPIs []string
}

func (r *Report) add(faults ...validate.Fault) { r.Findings = append(r.Findings, faults...) }

func (r *Report) notChecked(format string, args ...any) {
	r.NotChecked = append(r.NotChecked, fmt.Sprintf(format, args...))
}

// report runs the check if its needs are met, and otherwise says what that leaves out.
func (c Check) report(ctx context.Context, p *Prepared) (r Report, err error) {
	if c.OnlyWarns && slices.Contains(p.SkipChecks, c.Name) {
		return r, nil
	}
	asked := p.Release
	// An update leaves out a check that could only warn it. A strict one can stop it.
	asked.Preview = asked.Preview || p.Strict.Has(c.Name)
	if i := slices.IndexFunc(c.Needs, func(need Need) bool { return !need.isMet(asked) }); i >= 0 {
		if lack := c.Needs[i].lack; lack != "" && c.Missed != nil && c.Missed(p.Release) != "" {
			r.notChecked("%s, since %s", c.Missed(p.Release), lack)
		}
		return r, nil
	}
	r, err = c.Run(ctx, p)
	r.Findings = validate.Of(c.Name, r.Findings)
	return r, err
}
