package engine_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	chart3 "helm.sh/helm/v3/pkg/chart"
	release3 "helm.sh/helm/v3/pkg/release"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	release4 "helm.sh/helm/v4/pkg/release/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// lost lists the exported fields of a type that Convert would find no place for in another.
func lost(from, to reflect.Type) (names []string) {
	switch kind := from.Kind(); {
	case from == to:
	case kind == reflect.Pointer || kind == reflect.Slice:
		return lost(from.Elem(), to.Elem())
	case kind == reflect.Struct:
		for field := range from.Fields() {
			if other, ok := to.FieldByName(field.Name); ok {
				names = append(names, lost(field.Type, other.Type)...)
			} else if field.IsExported() {
				names = append(names, field.Name)
			}
		}
	}
	return names
}

func TestOurTypesHoldAllThatHelmsDoButTimes(t *testing.T) {
	t.Parallel()
	chart, hook := reflect.TypeFor[engine.Chart](), reflect.TypeFor[engine.Hook]()
	assert.Empty(t, lost(reflect.TypeFor[chart3.Chart](), chart))
	assert.Equal(t, []string{"ModTime", "ModTime", "SchemaModTime", "ModTime", "ModTime"}, lost(reflect.TypeFor[chart4.Chart](), chart))
	assert.Equal(t, []string{"LastRun"}, lost(reflect.TypeFor[release3.Hook](), hook))
	assert.Equal(t, []string{"LastRun"}, lost(reflect.TypeFor[release4.Hook](), hook))
}

func TestCRDFilesAreThoseThatEachHelmInstalls(t *testing.T) {
	t.Parallel()
	with := func(name string, subcharts ...*engine.Chart) *engine.Chart {
		c := &engine.Chart{Metadata: &engine.Metadata{Name: name}, Subcharts: subcharts}
		for _, file := range []string{"crds/a.yaml", "crds/deep/b.YML", "crds/c.json", "crds/README.md", "files/crds/d.yaml", "crds.yaml"} {
			c.Files = append(c.Files, &engine.File{Name: file})
		}
		return c
	}
	chart := with("outer", with("middle", with("inner")), with("last"))
	var ours, of3, of4 []string
	for _, file := range chart.CRDFiles() {
		ours = append(ours, file.Name)
	}
	for _, crd := range engine.ToNative[*chart3.Chart](chart).CRDObjects() {
		of3 = append(of3, crd.Filename)
	}
	for _, crd := range engine.ToNative[*chart4.Chart](chart).CRDObjects() {
		of4 = append(of4, crd.Filename)
	}
	assert.Len(t, ours, 12)
	assert.Equal(t, of3, ours)
	assert.Equal(t, of4, ours)
}
