package conformance

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// A reference is what Helm 3 did with a subject.
type reference struct {
	Installed, Upgraded record
	// Live holds the objects after the upgrade.
	Live []*unstructured.Unstructured
	// Refused holds the errors of the steps that failed.
	Refused map[step]string
	// TooLarge says that Helm could not store the record, so its dry run stands for the install, and nothing for the upgrade.
	TooLarge bool
}

func (r *reference) note(s step, err error) {
	if err != nil {
		r.Refused[s] = err.Error()
	}
}

// A step is one thing that is done to a subject on Helm's cluster.
type step string

const (
	helmInstall   step = "helm install"
	replaceCRDs   step = "replacing crds/"
	helmUpgrade   step = "helm upgrade"
	helmUninstall step = "helm uninstall"
)

// helmsCluster is a cluster on which Helm does what the provider does on another.
type helmsCluster struct {
	t *testing.T
	*cluster.Kube
	helm helm
}

func runWithHelm(t *testing.T, subjects []*subject) map[string]*reference {
	c := cluster.New(t, clusterOptions)
	defer c.Stop()
	addStandIns(t, c, subjects)
	h := helmsCluster{t, c.For(t), newHelm(t, c.Kubeconfig())}
	references := map[string]*reference{}
	for _, s := range subjects {
		references[s.Name] = &reference{Refused: map[step]string{}}
		h.install(s, references[s.Name], subjects)
	}
	for _, s := range subjects {
		h.upgrade(s, references[s.Name])
	}
	live := h.settledObjects(subjects)
	for _, s := range subjects {
		references[s.Name].Live = live[s.Name]
		if _, ok := refusalOf(s).Helm[helmUninstall]; ok {
			_, err := h.helm.run(nil, "uninstall", s.Name, "--namespace", s.Namespace)
			references[s.Name].note(helmUninstall, err)
		}
	}
	return references
}

func (h helmsCluster) install(s *subject, r *reference, group []*subject) {
	// Neither validation nor waiting changes the result, but a dependent chart needs its CRDs to be served.
	args := s.installed().HelmArgs("install", "--create-namespace", "--disable-openapi-validation")
	if slices.ContainsFunc(group, func(other *subject) bool { return slices.Contains(other.Needs, s.Name) }) {
		args = append(args, "--wait")
	}
	if h.helm.tool == tools.Helm4 {
		// Only its record is compared, and server-side apply refuses some objects that can be created.
		args = append(args, "--server-side=false")
	}
	var err error
	r.Installed, err = h.helm.record(nil, args...)
	if err != nil && strings.Contains(err.Error(), "is invalid: data: Too long") {
		r.TooLarge = true
		r.Installed, err = h.helm.record(nil, append(args, "--dry-run=server")...)
		h.applyForDependents(s.Namespace, r.Installed.Manifest)
	}
	r.note(helmInstall, err)
}

func (h helmsCluster) applyForDependents(namespace, manifest string) {
	h.In(namespace).Apply(manifest)
	for _, d := range documentsOf(manifest) {
		if d.object().GetKind() == crdKind {
			h.WaitFor(crdKind, d.object().GetName(), cluster.Is("Established"))
		}
	}
}

func (h helmsCluster) upgrade(s *subject, r *reference) {
	if r.TooLarge || r.Refused[helmInstall] != "" {
		return
	}
	if s.fromOlder {
		r.note(replaceCRDs, h.replaceCRDs(s.second.folderCRDs, refusalOf(s).Helm[replaceCRDs] != ""))
	}
	var err error
	r.Upgraded, err = h.helm.record(s.upgradeValues(), s.HelmArgs("upgrade", "--disable-openapi-validation")...)
	r.note(helmUpgrade, err)
}

// replaceCRDs does by hand what Helm leaves to its user and helmchain does itself. A dry run only collects the errors.
func (h helmsCluster) replaceCRDs(crds []*unstructured.Unstructured, dryRun bool) error {
	// Unlike the cluster's own client, this one is audited, so that a new CRD counts as created.
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(h.Kubeconfig()))
	require.NoError(h.t, err)
	config.QPS, config.WarningHandler = h.Config.QPS, h.Config.WarningHandler
	client := dynamic.NewForConfigOrDie(config).
		Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	var mode []string
	if dryRun {
		mode = []string{metav1.DryRunAll}
	}
	var faults []error
	for _, crd := range crds {
		err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
			live, err := client.Get(h.t.Context(), crd.GetName(), metav1.GetOptions{})
			switch {
			case apierrors.IsNotFound(err):
				_, err = client.Create(h.t.Context(), crd, metav1.CreateOptions{DryRun: mode})
			case err == nil:
				next := crd.DeepCopy()
				next.SetResourceVersion(live.GetResourceVersion())
				_, err = client.Update(h.t.Context(), next, metav1.UpdateOptions{DryRun: mode})
			}
			return err
		})
		faults = append(faults, err)
		if err == nil && !dryRun {
			h.Eventually(crd.GetName()+" to be established", func() bool {
				live, err := client.Get(h.t.Context(), crd.GetName(), metav1.GetOptions{})
				return err == nil && cluster.Is("Established")(live)
			})
		}
	}
	return errors.Join(faults...)
}

// settledObjects waits for what Helm has pruned to be gone, which Helm doesn't.
func (h helmsCluster) settledObjects(subjects []*subject) (live map[string][]*unstructured.Unstructured) {
	h.Eventually("Helm's deletions to end", func() bool {
		live = createdBy(h.t, h.Cluster, subjects)
		for _, objects := range live {
			if slices.ContainsFunc(objects, cluster.Terminating) {
				return false
			}
		}
		return true
	})
	return live
}
