package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var validationCheck = Check{
	Name:  validate.Validation,
	Doc:   "Each object passes the API server's rules, or its CRD's.",
	Needs: []Need{NeedsRender},
	Run:   checkValidation,
}

func checkValidation(_ context.Context, p *Prepared) (Report, error) {
	r := p.judged(validate.Validation)
	r.add(brokenHooks(p.Draft)...)
	for _, definition := range p.Server.Definitions {
		switch {
		case definition.CRD == nil:
			r.notChecked("the fields of %s objects, since their CRD could not be read", definition.Kind)
		case definition.Unknown:
			r.notChecked("the fields of %s objects, since their CRD depends on unknown inputs", definition.Kind)
		}
	}
	return r, nil
}

// brokenHooks reports the hooks that are no objects. As in Helm, that matters only once their event comes.
func brokenHooks(d *draft.Draft) (faults []validate.Fault) {
	for _, hook := range d.Record.BrokenHooks() {
		due := slices.ContainsFunc(hook.Events, func(event string) bool { return d.Input.Policy.Runs(event, d.Options.Operation) })
		if due || !(object.Hook{Events: hook.Events}).IsTest() {
			faults = append(faults, validate.Fault{Warning: !due, Detail: fmt.Sprintf("%v, so that %s hook can't run", hook.Fault, strings.Join(hook.Events, ","))})
		}
	}
	return faults
}
