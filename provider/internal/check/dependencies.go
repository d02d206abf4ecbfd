package check

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var dependenciesCheck = Check{
	Name:      validate.Dependencies,
	Doc:       "The chart depends on each Chart whose APIs it uses.",
	Needs:     []Need{NeedsRender},
	OnlyWarns: true,
	Run:       checkDependencies,
}

// checkDependencies warns of each CRD that the chart has only because another release of the stack happened to come first.
func checkDependencies(ctx context.Context, p *Prepared) (r Report, _ error) {
	in := p.Draft.Input
	shipped := object.Index(p.Draft.Folder.Objects)
	for _, definition := range p.Server.Definitions {
		if definition.CRD == nil || definition.Unknown {
			continue
		}
		marks := definition.CRD.GetAnnotations()
		installer := marks[object.InstalledBy]
		isFromSibling := marks[object.Stack] == in.Stack && installer != in.Release.String()
		_, isShipped := shipped[object.KeyOf(definition.CRD)]
		isAccountedFor := isShipped || definition.Model.Declared(definition.Kind)
		if isFromSibling && !isAccountedFor {
			r.add(validate.Fault{Warning: true, Detail: fmt.Sprintf(
				"this chart uses %s, whose CRD release %s of this stack installed, but doesn't depend on it. "+
					"That works today and fails on a new cluster: add it to dependsOn", definition.Kind, installer)})
		}
	}
	if p.Races != nil && p.Strict.Has(validate.Dependencies) {
		r.add(p.Races(ctx, p.Draft)...)
	}
	return r, nil
}
