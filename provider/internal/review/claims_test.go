package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func TestTheReviewSaysWhatBecomesOfClaims(t *testing.T) {
	t.Parallel()
	spec := func(size, class string) string {
		return "spec: {storageClassName: " + class + ", resources: {requests: {storage: " + size + "}}}"
	}
	set := func(size, class string) []object.Object {
		return parse(t, of("StatefulSet", "spec: {selector: {matchLabels: {a: b}}, volumeClaimTemplates: [{metadata: {name: data}, "+spec(size, class)+"}]}"))
	}
	before := set("3Gi", "disks")
	claim := parse(t, of("PersistentVolumeClaim", "metadata: {name: data-x-0}, status: {phase: Bound}, "+spec("3Gi", "disks")))[0]
	class := object.Key{GroupKind: object.StorageClass, Name: "disks"}.Stub()
	class.Object["allowVolumeExpansion"] = true
	size := diff.Fields{before[0].Key().ID(): {"spec.volumeClaimTemplates[0].spec.resources.requests.storage"}}
	const risk = "! storage: PersistentVolumeClaim data-x-0 "
	for name, c := range map[string]struct {
		after         []object.Object
		offline       bool
		masks         review.Masks
		want, wantNot string
	}{
		"larger":          {after: set("4Gi", "disks"), want: `~ PersistentVolumeClaim data-x-0\W+spec.resources.requests.storage: "3Gi" => "4Gi"`, wantNot: risk + "|not checked"},
		"smaller":         {after: set("2Gi", "disks"), want: risk + "can't shrink", wantNot: "~ PersistentVolumeClaim"},
		"the same":        {after: before, wantNot: "data-x-0"},
		"secret":          {after: set("4Gi", "disks"), masks: review.Masks{Secret: []diff.Fields{size}}, want: "~ PersistentVolumeClaim", wantNot: "[34]Gi"},
		"unknown":         {after: set("4Gi", "disks"), masks: review.Masks{Unknown: size}, want: risk + "may have to grow", wantNot: "4Gi"},
		"offline, larger": {after: set("4Gi", "disks"), offline: true, want: risk + "will grow only if", wantNot: "shrink"},
		"offline, other":  {after: set("2Gi", "fast"), offline: true, want: "can't shrink\n" + risk + "can't change to the new storageClassName", wantNot: "grow"},
		"offline, same":   {after: before, offline: true, wantNot: "data-x-0"},
	} {
		request := plan.Request{
			Operation: plan.Upgrade, Release: home, Offline: c.offline, Policy: plan.Policy{Recreate: []object.Selector{{Kind: "StatefulSet"}}},
			InEffect: []plan.Revision{{Number: 1, Objects: before, Deployed: true}}, Target: plan.Revision{Number: 2, Objects: c.after},
		}
		if !c.offline {
			request.Live = map[object.Key]plan.Live{before[0].Key(): {Object: home.Stamp(before[0]).Unstructured}}
			request.Storage.Claims = map[object.Key]plan.Live{claim.Key(): {Object: claim.Unstructured}}
			request.Storage.Classes = map[object.Key]plan.Live{class.Key(): {Object: class.Unstructured}}
		}
		c.masks.Texts = &redact.Set{}
		release := &review.Release{}
		review.Review{Change: plan.Make(request), Masks: c.masks}.Describe(release)
		var text strings.Builder
		for _, line := range release.Lines() {
			text.WriteString(line.Text + "\n")
		}
		assert.Regexp(t, c.want, text.String(), name)
		assert.NotRegexp(t, c.wantNot, text.String(), name)
	}
}
