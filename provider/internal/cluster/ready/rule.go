package ready

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Rule says when objects are ready, in place of Helm's rule for their kind.
type Rule struct {
	object.Selector
	Condition string  `json:"condition"`
	JSONPath  string  `json:"jsonPath"`
	Value     *string `json:"value"`
	// Check is "kstatus" or "none".
	Check string `json:"check"`
}

// Validate reports a rule that can't be followed.
func (r Rule) Validate() error {
	ways := 0
	for _, way := range []string{r.Condition, r.JSONPath, r.Check} {
		if way != "" {
			ways++
		}
	}
	if ways != 1 {
		return errors.New("set exactly one of condition, jsonPath and check")
	}
	if r.JSONPath != "" {
		if err := object.JSONPath(r.JSONPath).Validate(); err != nil {
			return fmt.Errorf("jsonPath: %w", err)
		}
	}
	return nil
}

func (r Rule) check() Check {
	switch {
	case r.Condition != "":
		return r.condition
	case r.JSONPath != "":
		return r.value
	case r.Check == "kstatus":
		return byKstatus
	}
	return nil
}

func (r Rule) condition(u *unstructured.Unstructured) Status {
	condition := object.Condition(u.Object, r.Condition)
	if condition == nil {
		return waiting("it has no %s condition", r.Condition)
	}
	observed := condition["observedGeneration"]
	if observed == nil {
		observed = object.Field[any](u.Object, "status", "observedGeneration")
	}
	// Some controllers put a hash here, which says nothing about the generation.
	if generation, ok := observed.(int64); ok && generation < u.GetGeneration() {
		return waiting("its %s condition is about an earlier generation", r.Condition)
	}
	wanted := "True"
	if r.Value != nil {
		wanted = *r.Value
	}
	if status := object.Field[string](condition, "status"); !strings.EqualFold(status, wanted) {
		return waiting("%s", strings.TrimSuffix(fmt.Sprintf("its %s condition is %s: %s", r.Condition, status, object.Field[string](condition, "message")), ": "))
	}
	return done
}

func (r Rule) value(u *unstructured.Unstructured) Status {
	switch found := object.JSONPath(r.JSONPath).In(u.Object); {
	case found == "":
		return waiting("it has no %s", r.JSONPath)
	case found != object.JSONPath(r.JSONPath).In(object.WithoutStaleStatus(u).Object):
		return waiting("its %s is about an earlier generation", r.JSONPath)
	case r.Value == nil || found == *r.Value:
		return done
	case u.GroupVersionKind().GroupKind() == object.Secret:
		return waiting("%s has another value", r.JSONPath)
	default:
		return waiting("%s is %q, not %q", r.JSONPath, found, *r.Value)
	}
}

func byKstatus(u *unstructured.Unstructured) Status {
	if _, hashed := object.Field[any](u.Object, "status", "observedGeneration").(string); hashed {
		u = u.DeepCopy()
		unstructured.RemoveNestedField(u.Object, "status", "observedGeneration")
	}
	result, err := kstatus.Compute(u)
	switch {
	case err != nil:
		return waiting("%v", err)
	case result.Status == kstatus.CurrentStatus:
		return done
	case result.Status == kstatus.FailedStatus && object.KeyOf(u).GroupKind == object.Deployment && isOverdue(u):
		return Status{Reason: result.Message, Warning: overdue}
	case result.Status == kstatus.FailedStatus:
		return failed(result.Message)
	}
	return waiting("%s", result.Message)
}

// Policy is a chart's choices about waiting.
type Policy struct {
	// Timeout bounds each hook and each wait.
	Timeout     time.Duration
	SkipAwait   bool
	Rules       []Rule
	WaitForJobs bool
}

// rule returns the last rule that matches, one that names the object before one for its whole kind.
func (p Policy) rule(key object.Key) (found Rule, ok bool) {
	for _, rule := range p.Rules {
		if rule.Matches(key) && (rule.Name != "" || found.Name == "") {
			found = rule
			ok = true
		}
	}
	return found, ok
}

// Skips reports whether a rule says not to wait for an object.
func (p Policy) Skips(key object.Key) bool {
	rule, ok := p.rule(key)
	return ok && rule.check() == nil
}

// Awaits reports whether a Job's outcome is waited for.
func (p Policy) Awaits(job object.Key) bool {
	if rule, ok := p.rule(job); ok {
		return rule.check() != nil
	}
	return p.WaitForJobs
}

// For returns the check for an object of the release, or nil if there is nothing to wait for.
func (p Policy) For(ctx context.Context, cluster *kube.Client, key object.Key) Check {
	if rule, ok := p.rule(key); ok {
		return rule.check()
	}
	switch {
	case key.GroupKind == object.Job && p.WaitForJobs:
		return Finished
	case key.GroupKind == object.VolumeClaim:
		return claim(ctx, cluster)
	}
	return builtIn(key.GroupKind)
}

// ForNeeded returns the check for an object that another one depends on. That is a request to wait, for any kind.
func (p Policy) ForNeeded(ctx context.Context, cluster *kube.Client, key object.Key) Check {
	p.WaitForJobs = true
	if check := p.For(ctx, cluster, key); check != nil {
		return check
	}
	if p.Skips(key) {
		return func(*unstructured.Unstructured) Status { return done }
	}
	return byKstatus
}

func claim(ctx context.Context, cluster *kube.Client) Check {
	return func(u *unstructured.Unstructured) Status {
		if object.Field[string](u.Object, "status", "phase") == "Bound" {
			return done
		}
		// Such a claim binds only once a pod uses it, and that pod is awaited in its own right.
		if name := object.Field[string](u.Object, "spec", "storageClassName"); name != "" {
			class, err := cluster.Typed.StorageV1().StorageClasses().Get(ctx, name, metav1.GetOptions{})
			if err == nil && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer {
				return done
			}
		}
		return waiting("it is not bound")
	}
}
