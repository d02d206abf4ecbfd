package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func sized(size, class string) string {
	return fmt.Sprintf("spec: {storageClassName: %q, resources: {requests: {storage: %s}}}", class, size)
}

func setOf(size, class string) object.Object {
	return with(stub("StatefulSet.apps ns/db"), "spec: {replicas: 1, selector: {matchLabels: {app: db}}, volumeClaimTemplates: [{metadata: {name: data}, "+sized(size, class)+"}]}")
}

func boundClaim(name, size, class string) object.Object {
	claim := with(stub("PersistentVolumeClaim ns/"+name), sized(size, class)+", status: {phase: Bound}")
	claim.SetLabels(map[string]string{"app": "db"})
	return claim
}

func madeByHand(name string) object.Object {
	claim := boundClaim(name, "1Gi", "disks")
	claim.SetLabels(nil)
	return claim
}

func storageClass(name string, expands bool) object.Object {
	return with(stub("StorageClass.storage.k8s.io "+name), fmt.Sprint("allowVolumeExpansion: ", expands))
}

// growing is an upgrade of a set from 1Gi to 2Gi. Its second claim was kept from a scale-down.
func growing() Request {
	before := setOf("1Gi", "disks")
	return Request{
		Operation: Upgrade, InEffect: []Revision{deployed(before)}, Target: attempt(2, setOf("2Gi", "disks")), Live: cluster(app.Stamp(before)),
		Policy: Policy{Recreate: []object.Selector{{Kind: "StatefulSet"}}},
		Storage: Storage{
			Claims:  cluster(boundClaim("data-db-0", "1Gi", "disks"), boundClaim("data-db-7", "1Gi", "disks")),
			Classes: cluster(storageClass("disks", true), storageClass("local", false)),
		},
	}
}

func growthOf(c Change) string {
	lines := []string{outline(c.Growths())}
	for _, risk := range c.Writes[0].Growth.Risks {
		var names []string
		for _, claim := range risk.Claims {
			names = append(names, claim.Name)
		}
		lines = append(lines, strings.Join(names, " ")+" "+risk.Text)
	}
	return strings.TrimPrefix(strings.Join(lines, "; "), "; ")
}

func TestClaimsGrowWithTheirTemplate(t *testing.T) {
	t.Parallel()
	const both = "update data-db-0, update data-db-7"
	only := func(claims ...object.Object) func(*Request) {
		return func(r *Request) { r.Storage.Claims = cluster(claims...) }
	}
	wanting := func(objects ...object.Object) func(*Request) {
		return func(r *Request) { r.Target.Objects = objects }
	}
	limited := func(limits object.Object, own ...object.Object) func(*Request) {
		return func(r *Request) {
			r.Storage.Limits = []object.Object{limits}
			r.Target.Objects = append(r.Target.Objects, own...)
		}
	}
	quota := func(name, hard string) object.Object {
		return with(stub("ResourceQuota ns/disks"), fmt.Sprintf("spec: {hard: {%s: %s}}, status: {used: {%[1]s: 2Gi}}", name, hard))
	}
	const ofClass = "disks.storageclass.storage.k8s.io/requests.storage"
	first := stub("PersistentVolumeClaim ns/data-db-0")
	unchanged := func(claim object.Object) func(*Request) {
		return func(r *Request) {
			r.InEffect = []Revision{deployed(r.Target.Objects...)}
			r.Live = cluster(app.Stamp(r.Target.Objects[0]))
			r.Storage.Claims = cluster(claim)
		}
	}
	for name, c := range map[string]struct {
		edit func(*Request)
		want string
	}{
		"all of them":        {func(*Request) {}, both},
		"without `recreate`": {func(r *Request) { r.Policy = Policy{} }, ""},
		"in a rollback":      {func(r *Request) { r.Undo = true }, ""},
		"after the set went": {func(r *Request) { r.Live = nil }, both},
		"others' claims":     {only(boundClaim("data-db-a-0", "1Gi", "disks"), boundClaim("data-db-01", "1Gi", "disks"), boundClaim("data-db-", "1Gi", "disks")), ""},
		"a backup's":         {only(madeByHand("data-db-0"), madeByHand("data-db-20240101")), "update data-db-0"},
		"large enough":       {only(boundClaim("data-db-0", "2048Mi", "disks"), boundClaim("data-db-1", "5Gi", "disks")), ""},
		"on a large volume":  {only(with(first, sized("1Gi", "local")+", status: {phase: Bound, capacity: {storage: 9Gi}}")), ""},
		"terminating":        {only(terminating(boundClaim("data-db-0", "1Gi", "disks"))), ""},
		"unbound":            {only(with(first, sized("1Gi", "disks"))), "data-db-0 can't grow, since only a bound claim can"},
		"no class":           {only(boundClaim("data-db-0", "1Gi", "")), "data-db-0 can't grow, since that takes a StorageClass"},
		"a missing class":    {only(boundClaim("data-db-0", "1Gi", "lost")), "data-db-0 can't grow, since StorageClass lost doesn't exist"},
		"another release's":  {only(other.Stamp(boundClaim("data-db-0", "1Gi", "disks"))), "data-db-0 can't grow, since that is up to release ns/other"},
		"the chart's own": {
			wanting(setOf("2Gi", "disks"), first), "update data-db-7; data-db-0 can't grow, since the chart's own PersistentVolumeClaim sets the size",
		},
		"a class that forbids it": {only(boundClaim("data-db-0", "1Gi", "local")), "data-db-0 can't grow, since StorageClass local doesn't allow volume expansion"},
		"the chart's own class": {
			wanting(setOf("2Gi", "disks"), storageClass("disks", false)), "data-db-0 data-db-7 can't grow, since StorageClass disks doesn't allow volume expansion",
		},
		"a hidden class": {
			func(r *Request) {
				r.Storage.Classes[storageClass("disks", true).Key()] = Live{Unread: errors.New("forbidden")}
			},
			both + "; data-db-0 data-db-7 may not grow, since these credentials can't read StorageClass disks",
		},
		"hidden claims": {
			func(r *Request) {
				r.Storage.Claims = map[object.Key]Live{first.Key(): {Unread: errors.New("forbidden")}}
			},
			"data-db-0 can't follow the changed template, since these credentials can't read claims",
		},
		"a quota with room":      {limited(quota("requests.storage", "4Gi")), both},
		"a quota for one":        {limited(quota("requests.storage", "3Gi")), "update data-db-0; data-db-7 can't grow, since ResourceQuota ns/disks has too little requests.storage left"},
		"a quota for the class":  {limited(quota(ofClass, "3Gi")), "update data-db-0; data-db-7 can't grow, since ResourceQuota ns/disks has too little " + ofClass + " left"},
		"a quota that is raised": {limited(quota("requests.storage", "2Gi"), quota("requests.storage", "4Gi")), both},
		"a LimitRange": {
			limited(with(stub("LimitRange ns/small"), "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}")),
			"data-db-0 data-db-7 can't grow, since LimitRange ns/small allows no more than 1Gi",
		},
		"a smaller size":              {wanting(setOf("512Mi", "disks")), "data-db-0 data-db-7 can't shrink"},
		"another class":               {wanting(setOf("2Gi", "local")), both + "; data-db-0 data-db-7 can't change to the new storageClassName"},
		"a size that is not valid":    {wanting(setOf("much", "disks")), ""},
		"one that was left small":     {unchanged(boundClaim("data-db-0", "1Gi", "disks")), "update data-db-0"},
		"one that has always been so": {unchanged(boundClaim("data-db-0", "1Gi", "local")), ""},
	} {
		request := growing()
		c.edit(&request)
		assert.Equal(t, c.want, growthOf(plan(request)), name)
	}
}
