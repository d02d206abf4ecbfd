// Package rbac finds out, before the first write, whether the credentials may do all that a Change needs.
package rbac

import (
	"context"
	"fmt"
	"slices"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

// Server answers for the credentials.
type Server interface {
	IsAdmin(context.Context) (bool, error)
	May(context.Context, ask.Right) (bool, error)
	Rules(ctx context.Context, namespace string) (authorizationv1.SubjectRulesReviewStatus, error)
	Who(context.Context) (authenticationv1.UserInfo, error)
	DryRun(ctx context.Context, api kube.API, wanted object.Object, live *unstructured.Unstructured) (ask.Accepted, error)
}

// Request is an operation that is about to start.
type Request struct {
	Change plan.Change
	// Model has the chart's own CRDs too.
	Model *model.Model
	// Records is the API of the release's records, and RecordVerbs what the operation does to them.
	Records     kube.API
	RecordVerbs []string
	// Preview says that the update may have other credentials, unless these can deploy.
	Preview bool
}

type checker struct {
	Request
	ctx    context.Context
	server Server
	view   *model.View
	who    func() (authenticationv1.UserInfo, error)
	// held has the credentials' rules for each namespace.
	held memo.Map[string, []rbacv1.PolicyRule]

	mu         sync.Mutex
	faults     []validate.Fault
	notChecked []string
}

// Check returns what the credentials may not do, and what could not be found out.
func Check(ctx context.Context, server Server, request Request) (faults []validate.Fault, notChecked []string) {
	c := &checker{Request: request, ctx: ctx, server: server, view: request.Model.View(ctx)}
	c.who = sync.OnceValues(func() (authenticationv1.UserInfo, error) { return server.Who(ctx) })
	if err := c.check(); err != nil {
		return nil, []string{fmt.Sprintf("the credentials' rights, since the server would not say: %v", err)}
	}
	slices.Sort(c.notChecked)
	return c.faults, slices.Compact(c.notChecked)
}

func (c *checker) check() error {
	if admin, err := c.server.IsAdmin(c.ctx); admin || err != nil {
		return err
	}
	if c.Preview {
		deploys, err := c.server.May(c.ctx, c.toRecords("create"))
		if !deploys {
			c.notChecked = []string{"the rights that the update needs, since these credentials can't deploy"}
			return err
		}
	}
	if err := kube.Each(c.ctx, c.RecordVerbs, func(_ int, verb string) error { return c.checkRecords(verb) }); err != nil {
		return err
	}
	var rights []ask.Right
	steps := map[ask.Right][]plan.Step{}
	var grants []plan.Step
	for _, n := range needsOf(c.Change, c.Model.Catalog) {
		api, served := c.Model.APIs.Nearest(n.step.GroupVersionKind())
		if api.UnknownResource {
			c.notChecked = append(c.notChecked, fmt.Sprintf("the rights to %s objects, whose CRD is not there yet", api.GroupKind()))
		}
		if !served || api.UnknownResource {
			continue
		}
		right := ask.Right{Verb: n.verb, Group: api.Group, Resource: api.Resource, Namespace: api.Scope(n.step.GetNamespace())}
		if steps[right] == nil {
			rights = append(rights, right)
		}
		steps[right] = append(steps[right], n.step)
		if api.Group == object.Role.Group && (n.verb == "create" || n.verb == "patch") {
			grants = append(grants, n.step)
		}
	}
	if err := kube.Each(c.ctx, rights, func(_ int, right ask.Right) error { return c.checkRight(right, steps[right]) }); err != nil {
		return err
	}
	return kube.Each(c.ctx, grants, func(_ int, step plan.Step) error { return c.checkGrant(step) })
}

func (c *checker) toRecords(verb string) ask.Right {
	return ask.Right{Verb: verb, Resource: c.Records.Resource, Namespace: c.Change.Request.Release.Namespace}
}

func (c *checker) checkRecords(verb string) error {
	right := c.toRecords(verb)
	allowed, err := c.server.May(c.ctx, right)
	if !allowed && err == nil {
		c.refuse(right, validate.Fault{Detail: "these credentials cannot " + describe(right) + ", where Helm keeps the release's records"})
	}
	return err
}

// checkRight asks about all the objects at once, and then about each, since a role may name some.
func (c *checker) checkRight(right ask.Right, steps []plan.Step) error {
	if allowed, err := c.server.May(c.ctx, right); allowed || err != nil {
		return err
	}
	var refused []plan.Step
	for _, step := range steps {
		named := right
		named.Name = step.GetName()
		if step.Kind() == object.Namespace {
			// A request about a Namespace counts as one inside it.
			named.Namespace = named.Name
		}
		// The name of a new object is no part of its request.
		if right.Verb != "create" {
			if allowed, err := c.server.May(c.ctx, named); err != nil {
				return err
			} else if allowed {
				continue
			}
		}
		refused = append(refused, step)
	}
	if len(refused) == 0 {
		return nil
	}
	f := validate.Fault{Source: refused[0].Source, Object: refused[0].Key(), Detail: "these credentials cannot " + describe(right)}
	if len(refused) > 1 {
		f.Detail += ", which is needed for " + log.Some(object.Keys(plan.Objects(refused[1:])), 3) + " too"
	}
	c.refuse(right, f)
	return nil
}

// describe words a right as the API server does.
func describe(right ask.Right) string {
	text := fmt.Sprintf("%s resource %q", right.Verb, right.Resource)
	if right.Group != "" {
		text += fmt.Sprintf(" in API group %q", right.Group)
	}
	if right.Namespace != "" {
		text += " in namespace " + right.Namespace
	}
	return text
}

// refuse notes the lack of a right, which is certain unless something that comes first may grant it.
func (c *checker) refuse(right ask.Right, f validate.Fault) {
	if grantor := c.grantor(right); grantor != "" {
		f = f.Unless(grantor + " grants that first")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, f)
}
