package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const dropping = "the drop of"

func (r riskFinder) privileged(entries []*entry) []Risk {
	var said grouping[*entry]
	for _, e := range entries {
		if e.after != nil {
			said.add(privileges(e.step.Key(), e.before, e.after), e)
		}
	}
	return r.alike(Privilege, said, r.isRoutinePrivilege)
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
	for _, container := range object.Containers(pod) {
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
	for _, container := range object.Containers(pod) {
		context := securityOf(pod, container)
		name := label(container)
		if !slices.ContainsFunc(object.Containers(other), func(c map[string]any) bool { return label(c) == name }) {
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
