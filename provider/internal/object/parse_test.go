package object_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	helm4 "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func parse(t *testing.T, stream string) []object.Object {
	t.Helper()
	objects, err := object.Parse(object.Split("a.yaml", stream))
	require.NoError(t, err)
	return objects
}

func ids(objects []object.Object) (ids []string) {
	for _, o := range objects {
		ids = append(ids, o.Key().ID())
	}
	return ids
}

func TestSplitCutsWhereHelmDoes(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{"\n", "---", "\n---\n", "a: b", " ", "\r\n", "\t", "-", "# c", "...", "\f", "\v", "\u00a0", "\ufeff"})
	rapid.Check(t, func(t *rapid.T) {
		stream := strings.Join(rapid.SliceOfN(pieces, 0, 16).Draw(t, "pieces"), "")
		ours := map[string]string{}
		for i, d := range object.Split("a.yaml", stream) {
			ours[fmt.Sprint("manifest-", i)] = d.Text
		}
		require.Equal(t, releaseutil.SplitManifests(stream), ours)
		clear(ours)
		for i, d := range object.SplitUntrimmed("a.yaml", stream) {
			ours[fmt.Sprint("manifest-", i)] = d.Text
		}
		require.Equal(t, helm4.SplitManifests(stream), ours)
	})
}

func TestParseSkipsEmptyDocumentsAndOpensLists(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"Secret a", "Pod b", "Role.rbac.authorization.k8s.io c", "AllowList.example.com d"}, ids(parse(t, `
# only a comment
---
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret, metadata: {name: a}}, {apiVersion: v1, kind: Pod, metadata: {name: b}}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleList, items: [{metadata: {name: c}}]}
---
{apiVersion: v1, kind: List, items: null}
---
{apiVersion: example.com/v1, kind: AllowList, metadata: {name: d}}`)))
}

func TestParseKeepsLargeIntegersAndAFinalNewline(t *testing.T) {
	t.Parallel()
	o := parse(t, "apiVersion: v1\nkind: A\nsize: 9007199254740993\ntext: |\n  line\n")[0]
	assert.Equal(t, int64(9007199254740993), o.Object["size"])
	assert.Equal(t, "line\n", o.Object["text"])
}

func TestParseNamesEveryBrokenTemplate(t *testing.T) {
	t.Parallel()
	_, err := object.Parse([]object.Document{{Source: "a.yaml", Text: "a: ["}, {Source: "b.yaml", Text: "just text"}})
	assert.ErrorContains(t, err, "YAML parse error on a.yaml")
	assert.ErrorContains(t, err, "YAML parse error on b.yaml")
	_, err = object.Parse([]object.Document{{Source: "c.yaml", Text: "kind: Pod"}})
	assert.EqualError(t, err, "c.yaml: a document has no apiVersion or no kind")
}

func TestParseManifestRecoversEachTemplate(t *testing.T) {
	t.Parallel()
	objects, err := object.ParseManifest("---\n# Source: app/templates/a.yaml\n{apiVersion: v1, kind: A}\n---\n{apiVersion: v1, kind: B}\n")
	require.NoError(t, err)
	require.Len(t, objects, 2)
	assert.Equal(t, "app/templates/a.yaml", objects[0].Source)
	assert.Equal(t, "the manifest", objects[1].Source)
}

func TestPlaceFollowsEachKindsScope(t *testing.T) {
	t.Parallel()
	objects := parse(t, `{apiVersion: v1, kind: List, items: [
		{apiVersion: v1, kind: Pod, metadata: {name: a}}, {apiVersion: v1, kind: Pod, metadata: {name: b, namespace: own}},
		{apiVersion: v1, kind: Node, metadata: {name: c, namespace: own}}, {apiVersion: v1, kind: Unknown, metadata: {name: d}}]}`)
	object.Place(objects, "shop", func(kind schema.GroupKind) (bool, bool) { return kind == object.Pod, kind.Kind != "Unknown" })
	assert.Equal(t, []string{"Pod shop/a", "Pod own/b", "Node c", "Unknown shop/d"}, ids(objects))
}
