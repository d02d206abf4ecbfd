package apply

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

func TestClaimsGrowAfterTheirStatefulSetIsWritten(t *testing.T) {
	const (
		deleted, created = "delete StatefulSet db", "create StatefulSet db"
		first, kept      = "patch PersistentVolumeClaim data-db-0", "patch PersistentVolumeClaim data-db-5"
		growingFirst     = "patch PersistentVolumeClaim ns/data-db-0"
	)
	bound := func(name, size string) object.Object {
		return manifest("v1 PersistentVolumeClaim ns/"+name, "metadata: {labels: {app: old}}, spec: {storageClassName: disks, resources: {requests: {storage: "+size+"}}}, status: {phase: Bound}")
	}
	class := func(fields string) object.Object { return manifest("storage.k8s.io/v1 StorageClass disks", fields) }
	small, large := statefulSet("old", "Retain", "data"), statefulSet("old", "Retain", "data")
	_ = unstructured.SetNestedField(object.Items(large.Object, "spec", "volumeClaimTemplates")[0], "2Gi", plan.SizePath...)
	grow := func(before, meanwhile script, size, said string, writes ...string) scenario {
		return scenario{
			history: deployed(objects(small)), manifest: objects(large), policy: recreates,
			others: objects(bound("data-db-0", "1Gi"), bound("data-db-5", "1Gi"), class("allowVolumeExpansion: true")),
			before: before, meanwhile: meanwhile, said: said, writes: writes, check: has(bound("data-db-0", size), size, plan.SizePath...),
		}
	}
	hiding := func(request string) script { return failing(request, clustertest.Always, forbidden) }
	run(t, map[string]scenario{
		"all of them":                 grow(nil, nil, "2Gi", "growing PersistentVolumeClaim ns/data-db-0 to 2Gi", deleted, created, first+" + "+kept),
		"after a kill":                grow(storing(app.Stamp(large), bound("data-db-5", "2Gi")), nil, "2Gi", "", first),
		"one that someone made large": grow(nil, storing(bound("data-db-0", "9Gi")), "9Gi", "", deleted, created, kept),
		"a refusal that passes":       grow(nil, failing(growingFirst, 1, forbidden), "2Gi", "", deleted, created, kept, first),
		"one that lasts":              grow(nil, hiding(growingFirst), "1Gi", "warning: .*data-db-0 did not grow.*no right", deleted, created, kept),
		"a class that forbids it":     grow(storing(class("")), nil, "1Gi", "warning: .*data-db-0, .*data-db-5 can't grow", deleted, created),
		"a hidden class":              grow(hiding("get StorageClass disks"), nil, "2Gi", "may not grow", deleted, created, first+" + "+kept),
		"no right to list claims":     grow(hiding("list PersistentVolumeClaim ns/"), nil, "2Gi", "", deleted, created, first),
	})
}
