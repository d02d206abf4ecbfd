package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/apiserver"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/order"
)

var referencesCheck = Check{
	Name:  "references",
	Doc:   "What the objects need exists: their namespaces, accounts, configuration, claims and classes.",
	Needs: []Need{NeedsRender, NeedsPreview},
	Run:   checkReferences,
}

func checkReferences(ctx context.Context, p *Prepared) (Report, error) {
	r := absentReferences(ctx, p)
	claims := classlessClaims(p)
	r.add(claims.Findings...)
	r.NotChecked = append(r.NotChecked, claims.NotChecked...)
	if p.Draft.HasUnknowns() {
		return r, nil
	}
	for _, key := range dependedOn(ctx, p) {
		if p.Model.Offline() {
			r.notChecked("whether %s exists, which a %s annotation names", key, order.DependsOn)
		} else if apiserver.IsAbsent(ctx, p.Model.Cluster, key) {
			r.add(validate.Fault{Warning: true, Detail: fmt.Sprintf(
				"%s, which a %s annotation names, is in neither the chart, a dependency nor the cluster. "+
					"Unless skipAwait is set, the update waits half of its timeout for it, and then goes on", key, order.DependsOn)})
		}
	}
	r.add(namespaceFaults(ctx, p)...)
	return r, nil
}

// dependedOn returns what depends-on annotations name, and neither the chart nor a dependency brings.
func dependedOn(ctx context.Context, p *Prepared) (keys []object.Key) {
	d := p.Draft
	stages, _ := order.Install(d.Record.Objects, d.Folder.Objects) // The plan check reports a cycle.
	own := object.Index(slices.Concat(d.Record.Objects, d.Folder.Objects, object.HookObjects(d.Hooks("pre-"))))
	for _, stage := range stages {
		for _, key := range stage.Needs {
			if own[key].Unstructured == nil && !p.Model.Will(ctx, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
