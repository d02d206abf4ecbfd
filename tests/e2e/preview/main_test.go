// Package preview_test checks what `pulumi preview` finds, shows, hides and leaves alone.
package preview_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

type (
	props = map[string]any
	files = map[string]string
)

// resource is an entry of a YAML program. Its methods return a changed copy.
type resource struct {
	name       string
	Type       string `json:"type"`
	Properties props  `json:"properties,omitempty"`
	Options    props  `json:"options,omitempty"`
}

// chart installs the project's folder of the same name into the test's namespace.
func chart(k *cluster.Kube, name string) resource {
	return resource{name: name, Type: "helmchain:index:Chart", Properties: props{"chart": "./" + name, "namespace": k.Namespace}}
}

func provider(name string, config props) resource {
	return resource{name: name, Type: "pulumi:providers:helmchain", Properties: config}
}

func (r resource) with(property string, value any) resource {
	r.Properties = extended(r.Properties, property, value)
	return r
}

func (r resource) values(values props) resource { return r.with("values", values) }

func (r resource) after(dependencies ...string) resource {
	var references []string
	for _, name := range dependencies {
		references = append(references, "${"+name+"}")
	}
	r.Options = extended(r.Options, "dependsOn", references)
	return r
}

func (r resource) through(provider string) resource {
	r.Options = extended(r.Options, "provider", "${"+provider+"}")
	return r
}

func extended(original props, key string, value any) props {
	copied := props{}
	maps.Copy(copied, original)
	copied[key] = value
	return copied
}

// program replaces the stack's program.
func program(t *testing.T, s *stack.Stack, resources ...resource) {
	t.Helper()
	programWith(t, s, nil, resources...)
}

// programWith is program with more top-level sections, such as variables.
func programWith(t *testing.T, s *stack.Stack, sections props, resources ...resource) {
	t.Helper()
	byName := map[string]resource{}
	for _, r := range resources {
		byName[r.name] = r
	}
	text, err := yaml.Marshal(extended(sections, "resources", byName))
	require.NoError(t, err)
	s.Program(string(text))
}

// previewMode configures the default provider, which spares a `pulumi config set`.
func previewMode(mode string) props {
	return props{"config": props{"helmchain:previewMode": props{"value": mode}}}
}

// templates makes a chart of one template.
func templates(manifests ...string) files {
	return files{"templates/all.yaml": e2e.Documents(manifests...)}
}

// field returns the value at a path of a live object, which must exist.
func field(t *testing.T, k *cluster.Kube, kind, name string, path ...string) any {
	t.Helper()
	live := k.Get(kind, name)
	require.NotNil(t, live, "%s %s is missing", kind, name)
	var value any = live.Object
	for _, key := range path {
		parent, _ := value.(props)
		value = parent[key]
	}
	return value
}
