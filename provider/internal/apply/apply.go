// Package apply writes to the cluster: it carries out a plan's stages, runs hooks, removes objects and repairs drift.
package apply

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/order"
	"github.com/helmchain/pulumi-helmchain/provider/internal/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Settings are a chart's choices about how it is applied.
type Settings struct {
	Timeout       time.Duration
	SkipAwait     bool
	DisableHooks  bool
	TakeOwnership bool
	Readiness     ready.Policy
	CRDs          CRDPolicy
	IgnoreDrift   drift.Rules
}

// Applier acts for one release.
type Applier struct {
	Settings
	Cluster *kube.Client
	Release object.Release
	// Predecessor is the release that this one replaces, if any.
	Predecessor object.Release
	// Stack identifies the Pulumi stack, and is noted on CRDs.
	Stack string

	mu sync.Mutex
	// Dropped holds, by object ID, the fields that the server didn't keep as they were written. They are never drift.
	Dropped map[string][]string
}

// Change is a manifest to bring about.
type Change struct {
	Objects []object.Object
	// Folder holds the objects of crds/, which are already written.
	Folder []object.Object
	// Before is the previous manifest.
	Before []object.Object
	// Install says that the release has never been deployed.
	Install bool
}

func (a *Applier) wait(stage, goal string) ready.Wait {
	return ready.Wait{Cluster: a.Cluster, Stage: stage, Goal: goal, Timeout: a.Timeout}
}

// Apply writes a manifest's objects, stage by stage.
func (a *Applier) Apply(ctx context.Context, change Change) error {
	stages, err := order.Install(change.Objects, change.Folder)
	if err != nil {
		return err
	}
	// Hooks may have run for minutes since the objects were last checked.
	heads, err := a.Cluster.SurveyHeads(ctx, change.Objects)
	if err != nil {
		return err
	}
	before := object.Index(change.Before)
	for _, stage := range stages {
		restore, err := a.open(ctx, stage, change)
		if err == nil {
			report.Status(ctx, "applying %s", stage.Name)
			err = kube.Each(ctx, stage.Objects, func(_ int, o object.Object) error {
				return a.writeOwned(ctx, o, before[o.Key()], heads.Live[o.Key()])
			})
		}
		if err = errors.Join(err, restore()); err != nil {
			return err
		}
		if err := a.established(ctx, stage.Objects); err != nil {
			return err
		}
	}
	return nil
}

func (a *Applier) noteDropped(o object.Object, stored *unstructured.Unstructured) {
	paths, _ := drift.Find(o, stored, func(string) bool { return false })
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Dropped == nil {
		a.Dropped = map[string][]string{}
	}
	if len(paths) > 0 {
		a.Dropped[o.Key().ID()] = paths
	}
}

// Await waits until the objects are ready.
func (a *Applier) Await(ctx context.Context, objects []object.Object) error {
	if a.SkipAwait {
		return nil
	}
	var targets []ready.Target
	for _, o := range objects {
		if check := a.Readiness.For(ctx, a.Cluster, o.Key()); check != nil {
			targets = append(targets, ready.Target{Key: o.Key(), Version: o.GroupVersionKind().Version, Check: check, DoneIfAbsent: o.Kind() == object.Job})
		}
	}
	return a.wait("checking readiness", "ready").For(ctx, targets)
}

// Addresses returns those of each LoadBalancer Service among objects, by "namespace/name".
func (a *Applier) Addresses(ctx context.Context, objects []object.Object) (map[string][]string, error) {
	addresses := map[string][]string{}
	for _, service := range LoadBalancers(objects) {
		live, err := a.Cluster.Get(ctx, service.Key(), "v1")
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", service.Key(), err)
		}
		if live != nil {
			addresses[service.Key().Path()] = ready.Addresses(live)
		}
	}
	return addresses, nil
}

// LoadBalancers returns the Services of that type.
func LoadBalancers(objects []object.Object) []object.Object {
	var services []object.Object
	for _, o := range object.OfKind(objects, object.Service) {
		if object.Field[string](o.Object, "spec", "type") == "LoadBalancer" {
			services = append(services, o)
		}
	}
	return services
}
