package rbac

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube/ask"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}},
	{Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

// checkGrant applies RBAC's rule that nobody grants what they don't hold, unless they may escalate or bind the role.
func (c *checker) checkGrant(step plan.Step) error {
	f := validate.Fault{Source: step.Source, Object: step.Key(), Path: "rules"}
	role, key, verb := step.Object, step.Key(), "escalate"
	if access.IsBinding(step.Key()) {
		key, verb, f.Path = access.RoleOf(step.Object), "bind", "roleRef"
	}
	exemption := ask.Right{Verb: verb, Group: key.Group, Resource: strings.ToLower(key.Kind) + "s", Namespace: step.GetNamespace(), Name: key.Name}
	if verb == "escalate" && step.Action != plan.Update {
		exemption.Name = ""
	}
	if allowed, err := c.server.May(c.ctx, exemption); allowed || err != nil {
		return err
	}
	if verb == "bind" {
		var err error
		if role, err = c.role(key); err != nil {
			return c.tryBinding(step, exemption, f)
		}
	}
	if role.Unstructured == nil {
		f.Detail = fmt.Sprintf("%s doesn't exist, and these credentials cannot %s", key, describe(exemption))
		if c.Preview {
			f = f.Unless("another resource creates it first")
		}
		c.refuse(exemption, f)
		return nil
	}
	granted := rulesOf(role)
	if verb == "escalate" && role.Object["aggregationRule"] != nil {
		granted = everything
	}
	held, err := c.rules(step.GetNamespace())
	if err != nil {
		return err
	}
	if covered, missing := validation.Covers(held, granted); !covered {
		f.Detail = fmt.Sprintf("it grants what these credentials don't hold (%s), and they cannot %s", log.Some(words(missing), 4), describe(exemption))
		c.refuse(exemption, f)
	}
	return nil
}

// tryBinding has the server judge a binding whose role the credentials can't read.
func (c *checker) tryBinding(step plan.Step, exemption ask.Right, f validate.Fault) error {
	api, _ := c.Model.APIs.Nearest(step.GroupVersionKind())
	right := ask.Right{Verb: "create", Group: api.Group, Resource: api.Resource, Namespace: step.GetNamespace()}
	var live *unstructured.Unstructured
	if step.Action == plan.Update {
		right.Verb, right.Name, live = "patch", step.GetName(), step.Live.Whole()
	}
	if allowed, err := c.server.May(c.ctx, right); !allowed {
		// That has a fault of its own.
		return err
	}
	role := access.RoleOf(step.Object)
	switch _, err := c.server.DryRun(c.ctx, api, step.Merged().Object, live); {
	case apierrors.IsForbidden(err):
		// The server lists every right that is lacking, which for a built-in role takes pages.
		reason, _, _ := strings.Cut(err.Error(), ":\n")
		f.Detail = fmt.Sprintf("these credentials cannot bind %s: %s", role, reason)
		c.refuse(exemption, f)
	case err != nil && !apierrors.IsAlreadyExists(err):
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notChecked = append(c.notChecked, fmt.Sprintf("whether these credentials may bind %s, which they can't read", role))
	}
	return nil
}

// role returns a role as the Change will have left it, or an empty object.
func (c *checker) role(key object.Key) (object.Object, error) {
	for _, step := range plan.With(c.Change.Steps(), plan.Create, plan.Update, plan.Recreate) {
		if step.Key() == key {
			return step.Object, nil
		}
	}
	found, err := c.view.Get(key)
	return object.Object{Unstructured: found}, err
}

// rulesOf is empty for a role that is malformed, which validation reports.
func rulesOf(role object.Object) []rbacv1.PolicyRule {
	rules, _ := access.Rules(role.Object)
	return rules
}

// rules returns what the credentials hold. Only RBAC's rules count against escalation, so a list that another authorizer
// has left incomplete will do.
func (c *checker) rules(namespace string) ([]rbacv1.PolicyRule, error) {
	return c.held.Try(namespace, func() (rules []rbacv1.PolicyRule, err error) {
		status, err := c.server.Rules(c.ctx, namespace)
		for _, r := range status.ResourceRules {
			rules = append(rules, rbacv1.PolicyRule{Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames})
		}
		for _, r := range status.NonResourceRules {
			rules = append(rules, rbacv1.PolicyRule{Verbs: r.Verbs, NonResourceURLs: r.NonResourceURLs})
		}
		return rules, err
	})
}

// words describes rules that have one verb and one resource or URL each, as Covers returns them.
func words(rules []rbacv1.PolicyRule) (texts []string) {
	for _, rule := range rules {
		what := strings.Join(slices.Concat(rule.NonResourceURLs, rule.Resources, rule.APIGroups), ".")
		texts = append(texts, strings.Join(rule.Verbs, "")+" "+strings.TrimSuffix(what, "."))
	}
	return slices.Compact(texts)
}
