package parity

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Two values of a slot that are not data.
const (
	absent = "absent"
	null   = "null"
)

// subject is an object of the random chart, and the places in it that edits choose from.
type subject struct {
	kind, name, base string
	slots            []slot
}

// slot is a place in an object. A step of its path is a field, or "name=x" for an item of a list.
type slot struct {
	path string
	// chart and outside hold the values, in YAML, that the chart and that others may give it. Both may also remove it.
	chart, outside []string
}

const (
	podSpec       = "spec/template/spec/"
	mainContainer = podSpec + "containers/name=main/"
)

func subjects(group string) []subject {
	text := func(path string) slot { return slot{path, []string{"a", "b", `""`, null}, []string{"a", "x"}} }
	entry := func(path string, values ...string) slot { return slot{path, append(values[:2:2], null), values[1:]} }
	plain := func(path string, values ...string) slot { return slot{path, values, values} }
	theirs := func(path, value string) slot { return slot{path, nil, []string{value}} }
	deployment := func(name string) string { return strings.Replace(paused("", "", ""), own, name, 1) }
	return []subject{
		{"ConfigMap", "config", "{apiVersion: v1, kind: ConfigMap}", []slot{
			text("data/a"), text("data/b"), theirs("data/c", "x"), plain("metadata/labels/a", "a", "b"), plain("metadata/annotations/a", "a", "b"),
		}},
		{"Secret", "secret", "{apiVersion: v1, kind: Secret}", []slot{
			{"data/a", []string{"YQ==", "Yg==", `""`}, []string{"eA=="}}, theirs("data/b", "eA=="),
		}},
		{"Deployment", "web", deployment("web"), []slot{
			plain("spec/replicas", "2", "3", "4"),
			plain("spec/strategy", "{type: Recreate}", "{type: RollingUpdate, rollingUpdate: {maxSurge: 2}}"),
			plain("spec/template/metadata/annotations/a", "a", "b"), theirs("spec/template/metadata/annotations/b", "x"),
			entry(podSpec+"nodeSelector/a", "a", "b", "x"), entry(podSpec+"nodeSelector/b", "a", "b", "x"),
			{podSpec + "serviceAccountName", []string{"a", "b"}, nil},
			{podSpec + "tolerations", []string{"[{key: a}]", "[{key: a}, {key: b}]", "[]"}, []string{"[{key: x}]"}},
			plain(podSpec+"volumes/name=v", "{name: v, emptyDir: {}}", "{name: v, configMap: {name: config}}"),
			plain(podSpec+"containers/name=sidecar", "{name: sidecar, image: a}", "{name: sidecar, image: b, args: [a]}"),
			theirs(podSpec+"containers/name=injected", "{name: injected, image: x}"),
			entry(mainContainer+"resources/limits/cpu", "1", "2", "3"), entry(mainContainer+"resources/limits/memory", "1Gi", "2Gi", "3Gi"),
			plain(mainContainer+"env/name=A", "{name: A, value: a}", "{name: A, value: b}"), plain(mainContainer+"env/name=B", "{name: B, value: a}"),
			theirs(mainContainer+"env/name=X", "{name: X, value: x}"),
			{mainContainer + "args", []string{"[a]", "[a, b]", "[]"}, []string{"[x]"}},
			plain(mainContainer+"livenessProbe", "{exec: {command: [a]}}", "{exec: {command: [b]}, periodSeconds: 5}"),
		}},
		{"Deployment", "repeats", deployment("repeats"), []slot{
			{mainContainer + "env", []string{"[{name: L, value: a}]", "[{name: L, value: a}, {name: L, value: b}]", "[{name: L, value: b}, {name: L, value: a}]"}, nil},
		}},
		{"HorizontalPodAutoscaler", "web", autoscaler("web"), nil},
		{"Service", "web", "{apiVersion: v1, kind: Service, spec: {ports: [{name: a, port: 80}]}}", []slot{
			plain("spec/ports/name=b", "{name: b, port: 81}", "{name: b, port: 81, targetPort: 8081}"), theirs("spec/ports/name=x", "{name: x, port: 99}"),
			plain("spec/selector/a", "a", "b"), plain("spec/selector/b", "a", "b"),
		}},
		{"widgets." + group, "widget", "{apiVersion: " + group + "/v1, kind: Widget, spec: {fixed: 1}}", []slot{
			plain("spec/size", "1", "2", "3"), {"spec/text", []string{"a", "b", `""`}, []string{"x"}}, theirs("spec/theirs", "x"),
			plain("spec/map/a", "a", "b"), plain("spec/map/b", "a", "b"), {"spec/list", []string{"[a]", "[a, b]", "[]"}, []string{"[x]"}},
		}},
	}
}

func decode(text string) (value any) {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		panic(err)
	}
	return value
}

func itemNamed(list any, name string) int {
	items, _ := list.([]any)
	return slices.IndexFunc(items, func(item any) bool { return item.(map[string]any)["name"] == name })
}

// lookup returns the value at a path, or nil.
func lookup(content any, path string) any {
	for step := range strings.SplitSeq(path, "/") {
		if name, isItem := strings.CutPrefix(step, "name="); !isItem {
			fields, _ := content.(map[string]any)
			content = fields[step]
		} else if i := itemNamed(content, name); i >= 0 {
			content = content.([]any)[i]
		} else {
			return nil
		}
	}
	return content
}

// assign returns content with a value at a path. If set is false, it takes away what is there.
func assign(content any, path string, value any, set bool) any {
	step, rest, deeper := strings.Cut(path, "/")
	if !set && lookup(content, step) == nil {
		return content
	}
	if deeper {
		value, set = assign(lookup(content, step), rest, value, set), true
	}
	value = runtime.DeepCopyJSONValue(value)
	name, isItem := strings.CutPrefix(step, "name=")
	if !isItem {
		fields := map[string]any{}
		if existing, ok := content.(map[string]any); ok {
			maps.Copy(fields, existing)
		}
		if fields[step] = value; !set {
			delete(fields, step)
		}
		return fields
	}
	existing, _ := content.([]any)
	switch items, i := slices.Clone(existing), itemNamed(content, name); {
	case !set:
		return slices.Delete(items, i, i+1)
	case i < 0:
		return append(items, value)
	default:
		items[i] = value
		return items
	}
}
