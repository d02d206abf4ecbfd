package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

var (
	ingress       = schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}
	networkPolicy = schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
)

const (
	gatewayGroup = "gateway.networking.k8s.io"
	dropping     = "the drop of"
)

// trait is a power or an opening, such as the capability NET_ADMIN in a container.
type trait struct{ what, which, container string }

// traits holds each by its plain value, with that value as it may be shown.
type traits map[trait]string

func (t traits) add(what, container string, which ...any) {
	var plain, shown string
	for _, part := range which {
		plain += fmt.Sprint(diff.Plain(part))
		shown += fmt.Sprint(part)
	}
	t[trait{what, plain, container}] = shown
}

// beyond words those that others lacks, or is empty.
func (t traits) beyond(others traits) string {
	var byKind grouping[string]
	for _, key := range slices.SortedFunc(maps.Keys(t), func(a, b trait) int {
		return cmp.Or(cmp.Compare(a.container, b.container), cmp.Compare(a.what, b.what), cmp.Compare(a.which, b.which))
	}) {
		if _, had := others[key]; !had {
			byKind.add(key.what+"\x00"+key.container, t[key])
		}
	}
	var texts []string
	for _, kind := range byKind.texts {
		what, container, _ := strings.Cut(kind, "\x00")
		text := strings.TrimSpace(what + " " + strings.Join(byKind.members[kind], ", "))
		if container != "" {
			text += " in " + container
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "; ")
}

func is(fields map[string]any, name string, value any) bool {
	return fields[name] != nil && identityOf(fields[name]) == fmt.Sprint(value)
}

// label is the name of a list's item, which paths show too.
func label(item map[string]any) string { return fmt.Sprint(diff.Plain(item["name"])) }

func containersOf(pod map[string]any) []map[string]any {
	return slices.Concat(object.Items(pod, "initContainers"), object.Items(pod, "containers"))
}

// securityOf lays a container's security context over its pod's.
func securityOf(pod, container map[string]any) map[string]any {
	context := map[string]any{}
	maps.Copy(context, object.Field[map[string]any](pod, "securityContext"))
	for name, value := range object.Field[map[string]any](container, "securityContext") {
		if value != nil {
			context[name] = value
		}
	}
	return context
}

// powers are what a pod may do to its node.
func powers(pod map[string]any) traits {
	t := traits{}
	for _, shared := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if is(pod, shared, true) {
			t.add(shared, "")
		}
	}
	for _, volume := range object.Items(pod, "volumes") {
		if path := object.Field[any](volume, "hostPath", "path"); path != nil {
			t.add("hostPath", "", path)
		}
	}
	for _, container := range containersOf(pod) {
		context := securityOf(pod, container)
		name := label(container)
		for field, value := range map[string]any{"privileged": true, "allowPrivilegeEscalation": true, "runAsUser": 0, "procMount": "Unmasked"} {
			if is(context, field, value) {
				t.add(fmt.Sprint(field, "=", value), name)
			}
		}
		for _, profile := range []string{"seccompProfile", "appArmorProfile"} {
			if is(object.Field[map[string]any](context, profile), "type", "Unconfined") {
				t.add(profile+"=Unconfined", name)
			}
		}
		if is(object.Field[map[string]any](context, "windowsOptions"), "hostProcess", true) {
			t.add("hostProcess=true", name)
		}
		for _, capability := range object.Field[[]any](context, "capabilities", "add") {
			t.add("capability", name, capability)
		}
	}
	return t
}

// restraints are what a pod's containers give up. Only those of the containers that another pod has too count.
func restraints(pod, other map[string]any) traits {
	t := traits{}
	if is(pod, "automountServiceAccountToken", false) {
		t.add("automountServiceAccountToken=false", "")
	}
	if is(pod, "hostUsers", false) {
		t.add("hostUsers=false", "")
	}
	for _, container := range containersOf(pod) {
		context := securityOf(pod, container)
		name := label(container)
		if !slices.ContainsFunc(containersOf(other), func(c map[string]any) bool { return label(c) == name }) {
			continue
		}
		for field, value := range map[string]any{"runAsNonRoot": true, "readOnlyRootFilesystem": true, "allowPrivilegeEscalation": false} {
			if is(context, field, value) {
				t.add(fmt.Sprint(field, "=", value), name)
			}
		}
		if context["runAsUser"] != nil && !is(context, "runAsUser", 0) {
			t.add("a runAsUser other than root", name)
		}
		if profile := object.Field[map[string]any](context, "seccompProfile"); profile != nil && !is(profile, "type", "Unconfined") {
			t.add("seccompProfile", name)
		}
		for _, capability := range object.Field[[]any](context, "capabilities", "drop") {
			t.add(dropping, name, capability)
		}
	}
	return t
}

// privileges words what an object's pods, or those of a Namespace, may do that they couldn't before.
func privileges(key object.Key, before, after map[string]any) string {
	const enforce = "pod-security.kubernetes.io/enforce"
	if key.GroupKind == object.Namespace {
		was := object.Field[map[string]any](before, "metadata", "labels")
		now := object.Field[map[string]any](after, "metadata", "labels")
		strictness := func(labels map[string]any) int {
			return slices.Index([]any{"baseline", "restricted"}, identityOf(labels[enforce]))
		}
		if strictness(now) < strictness(was) || is(now, enforce, "privileged") && !is(was, enforce, "privileged") {
			return "enforces a laxer Pod Security level"
		}
	}
	was := object.PodSpec(key.GroupKind, before)
	now := object.PodSpec(key.GroupKind, after)
	var parts []string
	if gained := powers(now).beyond(powers(was)); gained != "" {
		parts = append(parts, "gets "+gained)
	}
	had := restraints(was, now)
	has := restraints(now, was)
	maps.DeleteFunc(had, func(key trait, _ string) bool {
		return key.what == dropping && has[trait{dropping, "ALL", key.container}] != ""
	})
	if lost := had.beyond(has); lost != "" {
		parts = append(parts, "loses "+lost)
	}
	if account := now["serviceAccountName"]; was != nil && account != nil && identityOf(account) != identityOf(was["serviceAccountName"]) {
		parts = append(parts, fmt.Sprint("runs as ServiceAccount ", account))
	}
	return strings.Join(parts, "; ")
}

// openings are the ways in from outside the cluster.
func openings(kind schema.GroupKind, content map[string]any) traits {
	t := traits{}
	spec := object.Field[map[string]any](content, "spec")
	for _, container := range containersOf(object.PodSpec(kind, content)) {
		for _, port := range object.Items(container, "ports") {
			if port["hostPort"] != nil && !is(port, "hostPort", 0) {
				t.add("hostPort", "", port["hostPort"])
			}
		}
	}
	switch {
	case kind == object.Service:
		for _, port := range object.Items(spec, "ports") {
			if is(spec, "type", "NodePort") || is(spec, "type", "LoadBalancer") {
				t.add(fmt.Sprint("a ", diff.Plain(spec["type"]), " on port"), "", port["port"])
			}
			for _, address := range object.Field[[]any](spec, "externalIPs") {
				t.add("the address", "", address, ":", port["port"])
			}
		}
	case kind == ingress:
		for _, rule := range object.Items(spec, "rules") {
			for _, path := range object.Items(rule, "http", "paths") {
				t.add("the URL", "", orElse(rule["host"], "*"), orElse(path["path"], "/"))
			}
		}
		if spec["defaultBackend"] != nil {
			t.add("a default backend", "")
		}
	case kind == networkPolicy:
		for _, rule := range object.Items(spec, "ingress") {
			if len(object.Items(rule, "from"))+len(object.Items(rule, "ports")) == 0 {
				t.add("its pods to all", "")
			}
		}
	case kind.Group == gatewayGroup:
		for _, listener := range object.Items(spec, "listeners") {
			t.add("the listener", "", orElse(listener["hostname"], "*"), ":", listener["port"])
		}
		for _, parent := range object.Items(spec, "parentRefs") {
			hosts := object.Field[[]any](spec, "hostnames")
			if len(hosts) == 0 {
				hosts = []any{"*"}
			}
			for _, host := range hosts {
				t.add("the host", "", host, " through ", parent["name"])
			}
		}
	}
	return t
}

func orElse(value, otherwise any) any {
	if value == nil {
		return otherwise
	}
	return value
}

// exposure words how an object lets in more than it did.
func exposure(e *entry) string {
	kind := e.step.Kind()
	var parts []string
	if opened := openings(kind, e.after).beyond(openings(kind, e.before)); opened != "" {
		parts = append(parts, "opens "+opened)
	}
	wasBalanced := kind == object.Service && is(object.Field[map[string]any](e.before, "spec"), "type", "LoadBalancer")
	isBalanced := wasBalanced && is(object.Field[map[string]any](e.after, "spec"), "type", "LoadBalancer")
	ranges := func(content map[string]any) int {
		return len(object.Field[[]any](content, "spec", "loadBalancerSourceRanges"))
	}
	for _, edit := range e.Edits {
		switch {
		case isBalanced && edit.Path == "spec.loadBalancerSourceRanges" && ranges(e.after) == 0:
			parts = append(parts, "accepts any source address")
		case isBalanced && edit.Path == "spec.loadBalancerSourceRanges" && ranges(e.before) > 0 && len(edit.Added) > 0 && !edit.Reordered:
			parts = append(parts, "accepts "+joinValues(edit.Added, ", "))
		case isBalanced && strings.HasPrefix(edit.Path, "metadata.annotations"):
			// They say whether a cloud's load balancer is internal.
			parts = append(parts, "changes the annotations of its load balancer")
		case kind == ingress && strings.HasPrefix(edit.Path, "spec.ingressClassName"):
			parts = append(parts, "moves to another class")
		case kind == networkPolicy && strings.HasPrefix(edit.Path, "spec"):
			parts = append(parts, "has other rules")
		}
	}
	return strings.Join(slices.Compact(parts), "; ")
}
