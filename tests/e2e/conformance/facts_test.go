package conformance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A fact is a scalar of an object, or one line of a text, at a path that names no list's item. It is a way to say what
// changed that shares nothing with the provider's.
type fact struct{ path, value string }

// facts counts each.
type facts map[fact]int

var item = regexp.MustCompile(`\[[^\]]*\]`)

func addFacts(all facts, path string, value any) {
	switch v := value.(type) {
	case nil:
	case map[string]any:
		for name, inner := range v {
			addFacts(all, strings.TrimPrefix(path+"."+name, "."), inner)
		}
	case []any:
		for _, inner := range v {
			addFacts(all, path, inner)
		}
	case int64:
		addFacts(all, path, float64(v))
	default:
		for line := range strings.Lines(fmt.Sprint(v)) {
			all[fact{item.ReplaceAllString(path, ""), strings.TrimSuffix(line, "\n")}]++
		}
	}
}

// ofCluster matches what the API server, controllers and helmchain itself keep in an object.
var ofCluster = regexp.MustCompile(`^(status\.|metadata\.(resourceVersion|generation|managedFields\.|` +
	`annotations\.(helmchain/|deployment\.kubernetes\.io/|deprecated\.daemonset\.|pv\.kubernetes\.io/|volume\.)))`)

// factsOf gives a role's rules as one fact for each verb and resource.
func factsOf(o *unstructured.Unstructured) facts {
	all := facts{}
	addFacts(all, "", o.Object)
	isRole := o.GetKind() == "Role" || o.GetKind() == "ClusterRole"
	for f := range all {
		if ofCluster.MatchString(f.path) || isRole && strings.HasPrefix(f.path, "rules.") {
			delete(all, f)
		}
	}
	rules, _ := o.Object["rules"].([]any)
	for _, rule := range rules {
		list := func(name string) []any { items, _ := rule.(map[string]any)[name].([]any); return items }
		for _, verb := range list("verbs") {
			for _, resource := range slices.Concat(list("resources"), list("nonResourceURLs")) {
				if isRole && o.Object["aggregationRule"] == nil {
					all[fact{"rules", fmt.Sprint(verb, " ", resource)}] = 1
				}
			}
		}
	}
	return all
}

// allows reports whether a wildcard among a role's facts covers one of its rights.
func allows(all facts, right fact) bool {
	verb, resource, _ := strings.Cut(right.value, " ")
	return right.path == "rules" && all[fact{"rules", "* " + resource}]+all[fact{"rules", verb + " *"}]+all[fact{"rules", "* *"}] > 0
}
