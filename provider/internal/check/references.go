package check

import (
	"context"
	"fmt"
	"maps"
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
	r := absentReferences(p)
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
	for _, name := range absentNamespaces(ctx, p) {
		r.add(validate.Fault{Warning: !p.Final, Detail: fmt.Sprintf(
			"namespace %s doesn't exist: the update fails unless another resource creates it first, or createNamespace is set", name)})
	}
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

// absentNamespaces returns those that objects need and nothing is known to create.
func absentNamespaces(ctx context.Context, p *Prepared) []string {
	if p.Model.Offline() {
		return nil
	}
	in := p.Draft.Input
	needed := map[string]bool{in.Release.Namespace: true}
	for _, o := range p.Draft.Record.Objects {
		needed[o.GetNamespace()] = true
	}
	delete(needed, "")
	for _, namespace := range object.OfKind(p.Draft.Record.All(), object.Namespace) {
		delete(needed, namespace.GetName())
	}
	if in.Policy.CreateNamespace {
		delete(needed, in.Release.Namespace)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(needed)), func(name string) bool {
		key := object.Key{GroupKind: object.Namespace, Name: name}
		return !apiserver.IsAbsent(ctx, p.Model.Cluster, key) || p.Model.Will(ctx, key)
	})
}
