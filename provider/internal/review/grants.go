package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/access"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// aggregateTo starts the label that adds a role's rights to a built-in role.
const aggregateTo = "rbac.authorization.k8s.io/aggregate-to-"

func isRole(key object.Key) bool {
	return key.GroupKind == object.Role || key.GroupKind == object.ClusterRole
}

// rulesIn reads a role's rules. It fails if a part of them may not be shown.
func rulesIn(role map[string]any) (_ []rbacv1.PolicyRule, ok bool) {
	ok = true
	plain := diff.MapScalars(map[string]any{"rules": role["rules"]}, func(_ string, value any) any {
		ok = ok && diff.Shown(value) == diff.Plain(value)
		return diff.Plain(value)
	})
	rules, wellFormed := access.Rules(plain)
	return rules, ok && wellFormed
}

// beyond returns what some rules allow and others don't, as rules of one verb and one resource.
func beyond(rules, others []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	_, uncovered := validation.Covers(others, rules)
	return uncovered
}

// ruleEdits returns the rights that a role gains and loses, and reports whether those can be told.
func ruleEdits(key object.Key, before, after map[string]any) (edits []Edit, ok bool) {
	if !isRole(key) {
		return nil, false
	}
	was, wasPlain := rulesIn(before)
	is, isPlain := rulesIn(after)
	if !wasPlain || !isPlain {
		return nil, false
	}
	if gained := clauses(beyond(is, was)); len(gained) > 0 {
		edits = append(edits, Edit{Edit: diff.Edit{Path: "rules", Added: asValues(gained)}, amongRisks: true, ofRights: true})
	}
	if lost := clauses(beyond(was, is)); len(lost) > 0 {
		edits = append(edits, Edit{Edit: diff.Edit{Path: "rules", Removed: asValues(lost)}, ofRights: true})
	}
	if len(edits) == 0 && len(diff.Edits(map[string]any{"rules": before["rules"]}, map[string]any{"rules": after["rules"]})) > 0 {
		edits = append(edits, Edit{Edit: diff.Edit{Path: "rules", Reordered: true}})
	}
	return edits, true
}

func asValues(texts []string) (values []any) {
	for _, text := range texts {
		values = append(values, text)
	}
	return values
}

// clauses words rules of one verb and one resource, as in "get,list on pods, {jobs,cronjobs}.batch".
func clauses(rules []rbacv1.PolicyRule) (all []string) {
	type target struct{ group, resource, name string }
	verbs := map[target]sets.Set[string]{}
	for _, rule := range rules {
		t := target{strings.Join(rule.APIGroups, ""), strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs), ""), strings.Join(rule.ResourceNames, "")}
		verbs[t] = sets.New(rule.Verbs...).Union(verbs[t])
	}
	// By verbs, and then by group.
	resources := map[string]map[string][]string{}
	for t, allowed := range verbs {
		list := strings.Join(sets.List(allowed), ",")
		if resources[list] == nil {
			resources[list] = map[string][]string{}
		}
		if t.name != "" {
			t.resource += "[" + t.name + "]"
		}
		resources[list][t.group] = append(resources[list][t.group], t.resource)
	}
	for _, list := range slices.Sorted(maps.Keys(resources)) {
		var named []string
		for _, group := range slices.Sorted(maps.Keys(resources[list])) {
			switch names := slices.Sorted(slices.Values(resources[list][group])); {
			case group == "":
				named = append(named, names...)
			case len(names) == 1:
				named = append(named, names[0]+"."+group)
			default:
				named = append(named, "{"+strings.Join(names, ",")+"}."+group)
			}
		}
		all = append(all, list+" on "+strings.Join(named, ", "))
	}
	return all
}

// isPowerful reports a rule of one verb and one resource by which its holder can come by other rights.
func isPowerful(rule rbacv1.PolicyRule) bool {
	verb := rule.Verbs[0]
	resource := strings.Join(rule.Resources, "")
	reads := slices.Contains([]string{"get", "list", "watch"}, verb)
	if strings.HasPrefix(resource, "*/") || verb == "*" && object.BuiltIn(strings.Join(rule.APIGroups, "")) {
		return true
	}
	switch resource {
	case "*", "secrets", "nodes/proxy", "pods/exec", "pods/attach", "serviceaccounts/token":
		return true
	case "pods", "pods/ephemeralcontainers", "deployments", "daemonsets", "statefulsets", "replicasets", "jobs", "cronjobs", "persistentvolumes",
		"roles", "rolebindings", "clusterroles", "clusterrolebindings", "mutatingwebhookconfigurations", "validatingwebhookconfigurations":
		return !reads
	}
	return slices.Contains([]string{"escalate", "bind", "impersonate", "approve"}, verb)
}

// gist words all of a role's rights if that is short, and otherwise the powerful ones and a count of the rest.
func gist(role map[string]any) string {
	const short = 120
	rules, plain := rulesIn(role)
	rules = beyond(rules, nil)
	switch all := strings.Join(clauses(rules), "; "); {
	case role["aggregationRule"] != nil:
		return "the rights of the roles that it aggregates"
	case !plain:
		return "rights that depend on a secret or unknown value"
	case len(all) <= short:
		return cmp.Or(all, "nothing")
	}
	powerful := slices.DeleteFunc(slices.Clone(rules), func(rule rbacv1.PolicyRule) bool { return !isPowerful(rule) })
	parts := clauses(powerful)
	if rest := len(rules) - len(powerful); rest > 0 {
		parts = append(parts, log.Plural(rest, "other right"))
	}
	return strings.Join(parts, "; ")
}

// grants finds the bindings that give a role to someone new, and the roles that allow more.
func (r riskFinder) grants(entries []*entry) (risks []Risk) {
	target := r.Change.Request.Target
	own := object.Index(slices.Concat(object.HookObjects(target.Hooks), target.Objects))
	told := map[object.Key]bool{}
	isRoutine := func(e *entry) bool { return r.isRoutineGrant(e, own) }
	for _, e := range entries {
		subjects := newSubjects(e)
		if len(subjects) == 0 {
			continue
		}
		role := access.RoleOf(e.step.Declared)
		scope := "the whole cluster"
		if namespace := e.step.GetNamespace(); namespace != "" {
			scope = "namespace " + namespace
		}
		message := fmt.Sprintf("%s gives %s %v in %s to %s", e.step.Key(), role.Kind, object.Field[any](e.after, "roleRef", "name"), scope, strings.Join(subjects, ", "))
		if declared, inChart := own[role]; inChart && !told[role] {
			message += ": " + gist(r.Masks.markNew(declared, declared))
		}
		told[role] = true
		risk := r.risk(Grant, message, e)
		risk.Routine = isRoutine(e)
		risks = append(risks, risk)
	}
	var gains grouping[*entry]
	for _, e := range entries {
		if key := e.step.Key(); isRole(key) && e.after != nil {
			gains.add(gainOf(e, told[key]), e)
		}
	}
	return append(risks, r.alike(Grant, gains, isRoutine)...)
}

// gainOf words what is new about a role. told says that the rights of a new one have been given with its binding.
func gainOf(role *entry, told bool) string {
	var gains []string
	if role.before == nil && !told {
		gains = append(gains, "allows "+gist(role.after))
	}
	had := object.Field[map[string]any](role.before, "metadata", "labels")
	labels := object.Field[map[string]any](role.after, "metadata", "labels")
	var joined []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if to, aggregates := strings.CutPrefix(name, aggregateTo); aggregates && is(labels, name, true) && !is(had, name, true) {
			joined = append(joined, to)
		}
	}
	if len(joined) > 0 {
		gains = append(gains, "is added to the role "+strings.Join(joined, ", "))
	}
	for _, edit := range role.Edits {
		switch grows := edit.New != nil || len(edit.Added) > 0; {
		case edit.amongRisks:
			gains = append(gains, "gains "+joinValues(edit.Added, "; "))
		case grows && strings.HasPrefix(edit.Path, "rules"):
			gains = append(gains, "has other rules")
		case grows && strings.HasPrefix(edit.Path, "aggregationRule"):
			gains = append(gains, "aggregates other roles")
		}
	}
	return strings.Join(slices.Compact(gains), ", and ")
}

// newSubjects names those to whom a binding gives a role that it didn't give them before.
func newSubjects(binding *entry) (names []string) {
	if !access.IsBinding(binding.step.Key()) {
		return nil
	}
	identity := func(content, subject map[string]any) [5]any {
		role := object.Field[map[string]any](content, "roleRef")
		return [5]any{identityOf(role["kind"]), identityOf(role["name"]), identityOf(subject["kind"]), identityOf(subject["namespace"]), identityOf(subject["name"])}
	}
	had := map[[5]any]bool{}
	for _, subject := range object.Items(binding.before, "subjects") {
		had[identity(binding.before, subject)] = true
	}
	for _, subject := range object.Items(binding.after, "subjects") {
		if had[identity(binding.after, subject)] {
			continue
		}
		name := fmt.Sprint(subject["name"])
		if subject["namespace"] != nil {
			name = fmt.Sprint(subject["namespace"], "/", name)
		}
		names = append(names, fmt.Sprintf("%v %s", subject["kind"], name))
	}
	return names
}

// identityOf can be compared even where a chart has put a map in a scalar's place.
func identityOf(value any) any { return fmt.Sprint(diff.Plain(value)) }
