package kube

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func apisNamed(names ...string) (apis []API) {
	for _, name := range names {
		apis = append(apis, API{GroupVersionKind: ParseAPI(name), Resource: "things"})
	}
	return apis
}

func TestACatalogIsLaidOverAnother(t *testing.T) {
	t.Parallel()
	widget := schema.GroupKind{Group: "a", Kind: "Widget"}
	base := NewCatalog(apisNamed("a/v1/Widget", "a/v3/Widget", "b/v1/Gadget"))
	for name, c := range map[string]struct {
		catalog  *Catalog
		versions []string
	}{
		"a version is added":      {base.With(apisNamed("a/v2/Widget")), []string{"a/v3/Widget", "a/v2/Widget", "a/v1/Widget"}},
		"a kind is replaced":      {base.With(apisNamed("a/v2/Widget"), widget), []string{"a/v2/Widget"}},
		"a kind is taken out":     {base.With(nil, widget).With(nil), nil},
		"it comes back":           {base.With(nil, widget).With(apisNamed("a/v1/Widget")), []string{"a/v1/Widget"}},
		"the base stays as it is": {base, []string{"a/v3/Widget", "a/v1/Widget"}},
	} {
		apis := apisNamed(c.versions...)
		assert.Equal(t, apis, c.catalog.Versions(widget), name)
		assert.Equal(t, NewCatalog(append(apis, apisNamed("b/v1/Gadget")...)).Names(), c.catalog.Names(), name)
		assert.Equal(t, len(apis) > 0, c.catalog.Serves("a/v1") || c.catalog.Serves("a/v2"), name)
		assert.Len(t, c.catalog.Versions(schema.GroupKind{Group: "b", Kind: "Gadget"}), 1, name)
	}
}

func TestLayingAnAPIOverACatalogCostsTheSameWhateverItsSize(t *testing.T) {
	allocations := func(size int) float64 {
		var names []string
		for i := range size {
			names = append(names, fmt.Sprintf("group-%d/v1/Widget", i))
		}
		base, one := NewCatalog(apisNamed(names...)), apisNamed("a/v1/Widget")
		return testing.AllocsPerRun(10, func() { base.With(one) })
	}
	assert.InDelta(t, allocations(1), allocations(1000), 2)
}
