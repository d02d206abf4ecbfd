package validate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

const (
	claimSize   = "spec.volumeClaimTemplates.0.spec.resources.requests.storage="
	twoLabels   = "spec.template.metadata.labels.more=b"
	twoSelected = twoLabels + "; spec.selector.matchLabels.more=b"
)

var builtInChanges = []change{
	{"", twins{"selector grows", deployment, twoLabels, twoSelected, "spec.selector.matchLabels.more"}},
	{twoSelected, twins{"selector shrinks", deployment, twoSelected + "; spec.replicas=2", twoLabels, "spec.selector.matchLabels.more"}},
	{"", twins{"service name", statefulSet, container + "image=j", "spec.serviceName=b", "spec.serviceName"}},
	{"", twins{"claim template size", statefulSet, claimSize + "1073741824", claimSize + "2Gi", "spec.volumeClaimTemplates[0].spec.resources.requests.storage"}},
	{"", twins{"claim template removed", statefulSet, "spec.volumeClaimTemplates.0.kind=PersistentVolumeClaim", "spec.volumeClaimTemplates=[]", "spec.volumeClaimTemplates"}},
	{"spec.podManagementPolicy=OrderedReady", twins{"default removed", statefulSet, "", "spec.podManagementPolicy=Parallel", "spec.podManagementPolicy"}},
	{"spec.podManagementPolicy=Parallel", twins{"other value removed", statefulSet, "spec.podManagementPolicy=Parallel", "", "spec.podManagementPolicy"}},
	{"", twins{"job image", job, "spec.parallelism=2", container + "image=j", "spec.template.spec.containers[c].image"}},
	{"", twins{"job arguments", job, container + "args=[]; " + container + "unknown=1", container + "args=[a]", "spec.template.spec.containers[c].args[0]"}},
	{"spec.clusterIP=None", twins{"cluster IP", service, `spec.clusterIP=""`, "spec.clusterIP=127.77.0.9", "spec.clusterIPs[0]"}},
	{"", twins{"claim shrinks", volumeClaim, "spec.resources.requests.storage=1024Mi", "spec.resources.requests.storage=1Mi", "spec.resources.requests.storage"}},
	{"", twins{"access modes", volumeClaim, "spec.volumeMode=Filesystem", "spec.accessModes=[ReadWriteMany]", "spec.accessModes[0]"}},
	{"spec.storageClassName=b", twins{"storage class", volumeClaim, "spec.storageClassName=b", "spec.storageClassName=c", "spec.storageClassName"}},
	{"", twins{"role", roleBinding, "roleRef.apiGroup=rbac.authorization.k8s.io", "roleRef.name=edit", "roleRef.name"}},
	{"", twins{"secret type", secret, "type=Opaque; data.key=aG8=", "type=example.com/token", "type"}},
	{"immutable=true", twins{"immutable secret", secret, "immutable=true; data; stringData.key=hi", "immutable=true; stringData.key=ho", "data.key"}},
	{"immutable=true", twins{"immutable config", configMap, "immutable=true; metadata.labels.a=b", "immutable=true; data", "data.key"}},
	{"immutable=true", twins{"immutable unset", configMap, "immutable=true", "", "immutable"}},
	{"", twins{"parameters", storageClass, "allowVolumeExpansion=true", "parameters.tier=hdd", "parameters.tier"}},
	{"", twins{"priority", priorityClass, "description=b", "value=11", "value"}},
}

// defaulted is what the server adds to the objects above, where it matters.
var defaulted = map[string]string{
	statefulSet: "spec.podManagementPolicy=OrderedReady; spec.volumeClaimTemplates.0.spec.volumeMode=Filesystem",
	volumeClaim: "spec.volumeMode=Filesystem",
	secret:      "type=Opaque",
	job:         "spec.selector.matchLabels.uid=u; spec.template.metadata.labels.uid=u; spec.completions=1",
}

func refusals(o object.Object, applied, live *unstructured.Unstructured) []validate.Fault {
	next := merge.Merge(merge.Input{Wanted: o, Live: live}).Object
	return errorsOf(validate.Server{}.Update(next, applied, live))
}

func TestImmutableRefusesOnlyTheBrokenTwin(t *testing.T) {
	t.Parallel()
	for _, c := range builtInChanges {
		t.Run(c.name, func(t *testing.T) {
			applied, live := build(t, c.base, c.before), build(t, c.base, defaulted[c.base], c.before)
			c.verify(t, func(o object.Object) []validate.Fault {
				return validate.Server{}.Update(merged(o, applied, live.Unstructured), applied.Unstructured, live.Unstructured)
			})
		})
	}
}

func TestImmutableIgnoresWhatAWebhookRewrote(t *testing.T) {
	t.Parallel()
	applied := build(t, job).Unstructured
	for _, rewrite := range []string{container + "image=mirror/i", "spec.template.spec.containers=[{name: proxy, image: p}, {name: c, image: i}]"} {
		live := build(t, job, defaulted[job], rewrite).Unstructured
		assert.Empty(t, refusals(build(t, job), applied, live))
		assert.NotEmpty(t, refusals(build(t, job, "spec.template.spec.restartPolicy=OnFailure"), applied, live))
	}
}

func TestClaimMayGainAStorageClassOnlyOnce(t *testing.T) {
	t.Parallel()
	next := build(t, volumeClaim, "spec.storageClassName=b")
	assert.Empty(t, refusals(next, nil, build(t, volumeClaim).Unstructured))
	assert.NotEmpty(t, refusals(next, nil, build(t, volumeClaim, "spec.storageClassName=a").Unstructured))
}

func TestImmutableNeedsOnlyTheLiveObject(t *testing.T) {
	t.Parallel()
	live := build(t, job, defaulted[job]).Unstructured
	assert.Empty(t, refusals(build(t, job), nil, live))
	assert.NotEmpty(t, refusals(build(t, job, container+"image=j"), nil, live))
	assert.Empty(t, refusals(build(t, job, container+"image=j"), nil, nil))
}
