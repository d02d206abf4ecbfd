package conformance

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
)

// A survey is what Helm tells about one version of a chart, with no help from the provider.
type survey struct {
	// objects identifies what the chart renders, and folderCRDs holds the CRDs of its crds/ folders.
	objects    []string
	folderCRDs []*unstructured.Unstructured
	// apis are those that its CRDs serve, and asksFor the API groups that its templates test for.
	apis, asksFor []string
	// hasNamespace and hasAPIService say that the chart renders one.
	hasNamespace, hasAPIService bool
	// generated renders again when first called, which is late enough for a timestamp to differ.
	generated func() (map[field]bool, error)
	// repeats are three renders in a row, made when first called.
	repeats []render
	// findChange renders with each value that it tries.
	findChange func() change
}

func surveyChart(h helm, c corpus.Chart, kubeVersion string, apis []string) (*survey, error) {
	flags := []string{"--kube-version", kubeVersion}
	for _, api := range apis {
		flags = append(flags, "--api-versions", api)
	}
	template := func(values map[string]any, more ...string) ([]document, error) {
		manifest, err := h.run(values, c.HelmArgs("template", slices.Concat(flags, more)...)...)
		return documentsOf(manifest), err
	}
	first, err := template(nil, "--include-crds")
	if err != nil {
		return nil, err
	}
	loaded, err := loader.Load(c.Path)
	if err != nil {
		return nil, err
	}
	defaults := loaded.Values
	s := &survey{asksFor: testedGroups(loaded)}
	s.note(c, first)
	first = slices.DeleteFunc(first, document.inCRDsFolder)
	s.generated = sync.OnceValues(func() (map[field]bool, error) {
		second, err := template(nil)
		return generatedFields(first, second), err
	})
	for range 3 {
		s.repeats = append(s.repeats, sync.OnceValue(func() objects {
			manifest, _ := h.run(nil, c.HelmArgs("template", flags...)...) // A render with no objects excuses nothing.
			return record{Manifest: manifest}.objects(c.Namespace)
		}))
	}
	s.findChange = func() change {
		return findChange(defaults, func(values map[string]any) ([]document, error) { return template(values) })
	}
	return s, nil
}

var apiTest = regexp.MustCompile(`(?i)apiVersions\.has\b[^}]*?"([a-z0-9-]+\.[a-z0-9.-]+)[/"]`)

func testedGroups(c *chart.Chart) []string {
	var groups []string
	for _, file := range c.Templates {
		for _, match := range apiTest.FindAllSubmatch(file.Data, -1) {
			groups = append(groups, string(match[1]))
		}
	}
	for _, dependency := range c.Dependencies() {
		groups = append(groups, testedGroups(dependency)...)
	}
	return groups
}

func (s *survey) inFolder(o *unstructured.Unstructured) bool {
	return slices.ContainsFunc(s.folderCRDs, func(crd *unstructured.Unstructured) bool { return describe(crd) == describe(o) })
}

func (s *survey) note(c corpus.Chart, documents []document) {
	for _, d := range documents {
		o := d.object()
		if o.GetName() == "" {
			continue
		}
		s.objects = append(s.objects, identify(o, c.Namespace))
		s.hasNamespace = s.hasNamespace || o.GetKind() == "Namespace"
		s.hasAPIService = s.hasAPIService || o.GroupVersionKind().Group == "apiregistration.k8s.io"
		if o.GetKind() == crdKind {
			s.apis = append(s.apis, servedAPIs(o)...)
			if d.inCRDsFolder() {
				s.folderCRDs = append(s.folderCRDs, o)
			}
		}
	}
}

const crdKind = "CustomResourceDefinition"

// clusterScoped guesses scope from a kind's name. A wrong guess can only make a run fail or use another group.
var clusterScoped = regexp.MustCompile(`^(Cluster.+|.+Class|.+WebhookConfiguration|.+AdmissionPolicy.*|APIService|Namespace|` + crdKind + `)$`)

// identify names an object the same way whether it was rendered or read from a cluster.
func identify(o *unstructured.Unstructured, defaultNamespace string) string {
	namespace := cmp.Or(o.GetNamespace(), defaultNamespace)
	if clusterScoped.MatchString(o.GetKind()) {
		namespace = ""
	}
	return fmt.Sprintf("%s %s/%s", o.GetKind(), namespace, o.GetName())
}

func servedAPIs(crd *unstructured.Unstructured) []string {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	list, _ := versions.([]any)
	var apis []string
	for _, item := range list {
		if version, _ := item.(map[string]any); version["served"] == true {
			apis = append(apis, fmt.Sprint(group, "/", version["name"]), fmt.Sprint(group, "/", version["name"], "/", kind))
		}
	}
	return apis
}
