package check

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const apisName = "apis"

var apisCheck = Check{
	Name:  apisName,
	Doc:   "The cluster will serve each object's kind.",
	Needs: []Need{NeedsRender},
	Run:   checkAPIs,
}

func checkAPIs(_ context.Context, p *Prepared) (r Report, _ error) {
	for _, o := range p.Server.Unserved {
		if o.IsIdleTest() {
			continue
		}
		m := o.Model
		kind := o.GroupVersionKind()
		name := o.GetAPIVersion() + " " + kind.Kind
		var versions []string
		for _, api := range m.APIs.Versions(o.Kind()) {
			versions = append(versions, api.GroupVersion().String())
		}
		isCustom := !object.BuiltIn(kind.Group)
		isOnlyInCluster := len(versions) == 0 && m.Offline() && wasDeployedAlone(p, o.Kind())
		_, templated := p.Model.APIs.Find(kind)
		f := validate.Faultf(o.Object, "nothing provides %s", name)
		f.Warning = o.Late
		switch {
		case m.APIs.ServesUnknownKinds(kind.GroupVersion()):
			r.notChecked("%s objects, since no CRD for them can be read", name)
		case m.IsAssumed() && m.HasRemoved(kind):
			r.add(o.Weigh(removed(o.Object)))
		case m.APIs.Down[kind.Group]:
			r.notChecked("%s objects, since their APIService is not available", name)
		case p.Draft.Unknown.Has(o.Key(), "apiVersion"):
		case isCustom && len(m.UnknownAPIs()) > 0:
			r.notChecked("%s objects, since the APIs of %s are not known yet", name, log.Some(m.UnknownAPIs(), 3))
		case templated:
			f.Detail = fmt.Sprintf("this %s hook comes before the chart's CRD for %s: move that to crds/, or make it an earlier hook", o.Events(), name)
			r.add(f)
		case isOnlyInCluster:
			r.notChecked("%s objects, whose CRD is in the cluster and not from a dependency", name)
		case len(versions) > 0:
			r.add(o.Weigh(validate.Faultf(o.Object, "%s will not be served; the cluster has it as %s", name, log.Some(versions, 5))))
		default:
			r.add(f)
			wantsDependency := isCustom && !o.Late && !slices.Contains(p.SkipChecks, apisName)
			if wantsDependency {
				r.MissingAPIs = append(r.MissingAPIs, o.GetAPIVersion()+"/"+kind.Kind)
			}
		}
	}
	return r, nil
}

func removed(o object.Object) validate.Fault {
	life, _ := model.LifecycleOf(o.GroupVersionKind())
	f := validate.Faultf(o, "Kubernetes 1.%d removes %s %s", life.Removed, o.GetAPIVersion(), o.GetKind())
	if next := life.Replacement; !next.Empty() {
		f.Detail += fmt.Sprintf(": use a version of the chart that has it as %s %s", next.GroupVersion(), next.Kind)
	}
	return f
}

// wasDeployedAlone reports a kind that the deployed revision has, and that no dependency accounts for.
func wasDeployedAlone(p *Prepared, kind schema.GroupKind) bool {
	for id := range p.Digests {
		if object.ParseID(id).GroupKind == kind {
			return !p.Model.Declared(kind)
		}
	}
	return false
}
