package carried

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// bzipped is the base64 of crd("A") after bzip2, which Go can't write.
const bzipped = "QlpoOTFBWSZTWcwwmpAAABTfgAAQQAWgUCwAEQAvr99KIAB0GkyjQY1J+o1GQaenqDShp6BANB6mmj1D40reQOokkKFNZ8CB0RyZC2PXgePRJoucuwaIqJrp9Xm/mCyZXzFRaMvIZMK4jcbBIAyupQkoes4GVaPDMMEfK6zJiZ6YRT3KSh+okxW8P2LuSKcKEhmGE1IA"

func crd(kind string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: " + strings.ToLower(kind) +
		"s.example.com}\nspec: {group: example.com, names: {kind: " + kind + "}}\n"
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func tarred(t *testing.T, files ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	require.NoError(t, w.WriteHeader(&tar.Header{Name: "folder/", Typeflag: tar.TypeDir}))
	for _, file := range files {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: "folder/file", Size: int64(len(file))}))
		_, err := w.Write([]byte(file))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func carrier(text string) object.Object {
	o := object.ParseID("ConfigMap ns/crds").Stub()
	o.Object["data"] = map[string]any{"any-name": text}
	return o
}

func mounting(id, configMap string) object.Object {
	o := object.ParseID(id).Stub()
	pod := map[string]any{"volumes": []any{map[string]any{"configMap": map[string]any{"name": configMap}}}}
	o.Object["spec"] = map[string]any{"template": map[string]any{"spec": pod}}
	return o
}

var job = mounting("Job.batch ns/install", "crds")

func kinds(found Found) (all string) {
	for _, crd := range found.CRDs {
		all += object.DefinedKind(crd).Kind
	}
	return all
}

func TestCRDsAreFoundInAnyPacking(t *testing.T) {
	t.Parallel()
	archive := gzipped(t, tarred(t, crd("A"), "# A README", crd("B")))
	for name, c := range map[string]struct{ text, want string }{
		"text":                      {crd("A") + "---\n" + crd("B"), "AB"},
		"CRLF":                      {strings.ReplaceAll(crd("A")+"---\n"+crd("B"), "\n", "\r\n"), "AB"},
		"among other documents":     {"a CustomResourceDefinition: [\n---\n" + crd("A") + "---\nkind: Other", "A"},
		"twice":                     {crd("A") + "---\n" + crd("A"), "A"},
		"tar.gz":                    {b64(archive), "AB"},
		"folded":                    {"  " + b64(archive)[:40] + "\n  " + b64(archive)[40:], "AB"},
		"padded":                    {b64(archive + strings.Repeat("\x00", 512)), "AB"},
		"compressed files in a tar": {b64(tarred(t, gzipped(t, crd("A")))), "A"},
		"bzip2":                     {bzipped, "A"},
		"cut short":                 {b64(archive[:len(archive)/2]), ""},
		"a script":                  {"kubectl get CustomResourceDefinition", ""},
	} {
		found := In([]object.Object{carrier(c.text), job}, nil)
		assert.Equal(t, c.want, kinds(found), name)
		assert.Empty(t, found.Unread, name)
	}
}

func TestOnlyWhatAnInstallingJobIsGivenCounts(t *testing.T) {
	t.Parallel()
	config := carrier(crd("A"))
	hook := func(o object.Object, event string) object.Hook {
		return object.Hook{Object: o, Events: []string{event}}
	}
	for name, c := range map[string]struct {
		manifest []object.Object
		hooks    []object.Hook
		want     string
	}{
		"a post-install hook": {[]object.Object{config}, []object.Hook{hook(job, "post-install")}, "A"},
		"both are hooks":      {nil, []object.Hook{hook(config, "pre-upgrade"), hook(job, "pre-upgrade")}, "A"},
		"a delete hook":       {[]object.Object{config}, []object.Hook{hook(job, "pre-delete")}, ""},
		"a test":              {[]object.Object{config}, []object.Hook{hook(job, "test")}, ""},
		"a Deployment":        {[]object.Object{config, mounting("Deployment.apps ns/docs", "crds")}, nil, ""},
		"another ConfigMap":   {[]object.Object{config, mounting("Job.batch ns/other", "scripts")}, nil, ""},
	} {
		assert.Equal(t, c.want, kinds(In(c.manifest, c.hooks)), name)
	}
}

func TestAnArchivePastTheLimitIsNamedAndNotUsed(t *testing.T) {
	t.Parallel()
	megabyte := gzipped(t, strings.Repeat("\x00", 1<<20))
	packed := func(megabytes int) Found {
		return In([]object.Object{carrier(b64(tarred(t, crd("A"), strings.Repeat(megabyte, megabytes)))), job}, nil)
	}
	assert.Equal(t, "A", kinds(packed(1)))
	found := packed(1000)
	assert.Empty(t, found.CRDs)
	require.Len(t, found.Unread, 1)
	assert.EqualError(t, found.Unread[0], "ConfigMap ns/crds: unpacked, it is larger than the limit of 32 MiB")
}
