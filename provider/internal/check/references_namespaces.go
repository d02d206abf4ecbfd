package check

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// namespaceFaults finds those that are terminating, or absent with nothing known to create them.
func namespaceFaults(ctx context.Context, p *Prepared) (faults []validate.Fault) {
	if p.Model.Offline() {
		return nil
	}
	for _, name := range neededNamespaces(p) {
		key := object.Key{GroupKind: object.Namespace, Name: name}
		if p.Model.Will(ctx, key) {
			continue
		}
		f := validate.Fault{Warning: !p.Final}
		switch namespace, err := p.Timeline.View.Get(key); {
		case err == nil && namespace == nil && !createsNamespace(p, name):
			f.Detail = fmt.Sprintf("namespace %s doesn't exist: the update fails unless another resource creates it first, or createNamespace is set", name)
		case namespace == nil, namespace.GetDeletionTimestamp() == nil:
			continue
		case renewsNamespace(p, name):
			f.Warning = true
			f.Detail = terminating(name, "the update waits for it to go, and then creates it again")
		default:
			f.Detail = terminating(name, "the update fails unless it goes and is created again first")
		}
		faults = append(faults, f)
	}
	return faults
}

func terminating(namespace, outcome string) string {
	return fmt.Sprintf("namespace %s is terminating: %s. `kubectl describe namespace %[1]s` says what holds it up", namespace, outcome)
}

// neededNamespaces returns those that the manifest and the records are written in. Admission has read them already.
func neededNamespaces(p *Prepared) []string {
	needed := map[string]bool{}
	if len(p.RecordVerbs) > 0 {
		needed[p.Draft.Input.Release.Namespace] = true
	}
	for _, e := range p.Timeline.Entries {
		if e.Hook == nil && e.IsWritten() {
			needed[e.GetNamespace()] = true
		}
	}
	delete(needed, "")
	return slices.Sorted(maps.Keys(needed))
}

func createsNamespace(p *Prepared, name string) bool {
	in := p.Draft.Input
	isNamed := func(o object.Object) bool { return o.GetName() == name }
	return in.Policy.CreateNamespace && name == in.Release.Namespace || slices.ContainsFunc(object.OfKind(p.Draft.Record.All(), object.Namespace), isNamed)
}

// renewsNamespace reports an update that makes a namespace anew. Only an install does so for that of its own records.
func renewsNamespace(p *Prepared, name string) bool {
	if name == p.Draft.Input.Release.Namespace {
		return len(p.Change.CreateNamespace) > 0
	}
	return createsNamespace(p, name)
}
