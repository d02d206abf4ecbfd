package order

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Gate is a workload of the chart that serves a webhook.
type Gate struct {
	Workload object.Object
	// Required says that writes fail while the webhook is down. Otherwise they would only go unseen by it.
	Required bool
}

type webhooks struct {
	admission  []admissionWebhook
	conversion map[schema.GroupKind][]object.Object
	plurals    map[schema.GroupKind]string
}

type admissionWebhook struct {
	config    map[string]any
	workloads []object.Object
}

func findWebhooks(objects, crds []object.Object) webhooks {
	w := webhooks{conversion: map[schema.GroupKind][]object.Object{}, plurals: map[schema.GroupKind]string{}}
	for _, o := range slices.Concat(crds, objects) {
		switch o.Kind() {
		case object.CRD:
			w.plurals[object.DefinedKind(o)] = object.Field[string](o.Object, "spec", "names", "plural")
			if webhook := object.Field[map[string]any](o.Object, "spec", "conversion", "webhook"); webhook != nil {
				w.conversion[object.DefinedKind(o)] = behind(webhook, objects)
			}
		case object.MutatingWebhook, object.ValidatingWebhook:
			for _, config := range object.Items(o.Object, "webhooks") {
				w.admission = append(w.admission, admissionWebhook{config: config, workloads: behind(config, objects)})
			}
		}
	}
	return w
}

// converts reports a kind whose CRD has a conversion webhook. It may not be served until another custom resource,
// such as a certificate, has been written.
func (w webhooks) converts(kind schema.GroupKind) bool {
	_, has := w.conversion[kind]
	return has
}

// gates returns the workloads that will be asked about a custom resource.
func (w webhooks) gates(o object.Object) []Gate {
	if object.BuiltIn(o.Kind().Group) {
		return nil
	}
	var gates []Gate
	for _, workload := range w.conversion[o.Kind()] {
		gates = append(gates, Gate{Workload: workload, Required: true})
	}
	for _, webhook := range w.admission {
		if Intercepts(webhook.config, o, w.plurals[o.Kind()]) {
			for _, workload := range webhook.workloads {
				gates = append(gates, Gate{Workload: workload, Required: webhook.config["failurePolicy"] != "Ignore"})
			}
		}
	}
	return gates
}

// Intercepts reports whether an admission webhook's rules cover writes of o. An empty plural is guessed from the kind.
// Selectors are not evaluated, so it errs towards yes.
func Intercepts(webhook map[string]any, o object.Object, plural string) bool {
	if plural == "" {
		guess, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		plural = guess.Resource
	}
	return slices.ContainsFunc(object.Items(webhook, "rules"), func(rule map[string]any) bool {
		has := func(field string, wanted ...string) bool {
			return slices.ContainsFunc(object.Field[[]any](rule, field), func(item any) bool {
				text, _ := item.(string)
				return text == "*" || slices.Contains(wanted, text)
			})
		}
		return has("apiGroups", o.Kind().Group) && has("operations", "CREATE", "UPDATE") &&
			has("resources", plural, plural+"/*", "*/*", strings.ToLower(o.GetKind())+"s")
	})
}

// behind returns the chart's workloads that a webhook's Service selects.
func behind(webhook map[string]any, objects []object.Object) []object.Object {
	reference := object.Field[map[string]any](webhook, "clientConfig", "service")
	if reference == nil {
		return nil
	}
	key := object.Key{GroupKind: object.Service, Namespace: object.Field[string](reference, "namespace"), Name: object.Field[string](reference, "name")}
	i := slices.IndexFunc(objects, func(o object.Object) bool { return o.Key() == key })
	if i < 0 {
		return nil
	}
	selector := object.Field[map[string]any](objects[i].Object, "spec", "selector")
	return slices.DeleteFunc(slices.Clone(objects), func(o object.Object) bool {
		return o.GetNamespace() != key.Namespace || !selects(selector, podLabels(o))
	})
}

func podLabels(o object.Object) map[string]any {
	switch o.Kind() {
	case object.Deployment, object.StatefulSet, object.DaemonSet:
		return object.Field[map[string]any](o.Object, "spec", "template", "metadata", "labels")
	case object.Pod:
		return object.Field[map[string]any](o.Object, "metadata", "labels")
	}
	return nil
}

func selects(selector, labels map[string]any) bool {
	for key, value := range selector {
		if text, ok := value.(string); !ok || labels[key] != text {
			return false
		}
	}
	return len(selector) > 0
}
