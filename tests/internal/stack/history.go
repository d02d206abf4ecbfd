package stack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// History lists a release's revisions in k's namespace, oldest first, as "1 superseded" or "2 deployed".
func History(k *cluster.Kube, release string) []string {
	var revisions []string
	for _, record := range k.List("Secret", "owner=helm,name="+release) {
		revisions = append(revisions, record.GetLabels()["version"]+" "+record.GetLabels()["status"])
	}
	slices.SortFunc(revisions, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Index(a, " "), strings.Index(b, " ")), cmp.Compare(a, b))
	})
	return revisions
}
