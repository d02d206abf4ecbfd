package conformance

import (
	"cmp"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A survey is what `helm template` tells about a chart, with no help from the provider.
type survey struct {
	// objects identifies what the chart renders, and folderCRDs names the CRDs of its crds/ folders.
	objects, folderCRDs []string
	apis                []string
	change              change
	// hasNamespace and hasAPIService say that the chart renders one.
	hasNamespace, hasAPIService bool
	// generated renders again when first called, which is late enough for a timestamp to differ.
	generated func() map[field]bool
}

func surveyCharts(t *testing.T, charts corpus.Charts) map[string]*survey {
	s := stack.New(t, nil, stack.Options{NoProvider: true})
	apiServer, err := tools.Path(tools.APIServer)
	require.NoError(t, err)
	version, err := exec.Command(apiServer, "--version").Output()
	require.NoError(t, err)

	surveys := map[string]*survey{}
	for _, chart := range charts {
		flags := []string{"--include-crds", "--kube-version", strings.TrimSpace(strings.TrimPrefix(string(version), "Kubernetes"))}
		found := &survey{}
		for _, need := range chart.Needs {
			found.apis = append(found.apis, surveys[need].apis...)
		}
		for _, api := range found.apis {
			flags = append(flags, "--api-versions", api)
		}
		template := chart.HelmArgs("template", flags...)
		first := documentsOf(s.Helm(3, template...))
		found.note(chart, first)
		found.change = findChange(t, s, chart, template)
		found.generated = sync.OnceValue(func() map[field]bool { return generatedFields(first, documentsOf(s.Helm(3, template...))) })
		surveys[chart.Name] = found
	}
	return surveys
}

func (s *survey) note(chart corpus.Chart, documents []document) {
	for _, d := range documents {
		o := d.object()
		if o.GetName() == "" {
			continue
		}
		s.objects = append(s.objects, identify(o, chart.Namespace))
		s.hasNamespace = s.hasNamespace || o.GetKind() == "Namespace"
		s.hasAPIService = s.hasAPIService || o.GroupVersionKind().Group == "apiregistration.k8s.io"
		if o.GetKind() == crdKind {
			s.apis = append(s.apis, servedAPIs(o)...)
			if d.inCRDsFolder() {
				s.folderCRDs = append(s.folderCRDs, o.GetName())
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
