package typed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/charttest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/shape"
)

// section is ten keys with comments, and a template that reads them.
func section(name string) (values, template string) {
	values = name + ":\n"
	for i := range 10 {
		values += fmt.Sprintf("  # -- What it is for.\n  some-key%d: %[1]d\n", i)
		template += fmt.Sprintf("replicas: {{ index .Values.%s \"some-key%d\" }}\n", name, i)
	}
	return values, template
}

func withSections(count int) charttest.Files {
	files := charttest.Files{}
	var all strings.Builder
	for i := range count {
		values, template := section(fmt.Sprint("part", i))
		all.WriteString(values)
		files[fmt.Sprintf("templates/%d.yaml", i)] = template
	}
	files["values.yaml"] = all.String()
	return files
}

func withSubcharts(count int) charttest.Files {
	files := charttest.Files{"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:\n"}
	for i := range count {
		name := fmt.Sprint("sub", i)
		files["Chart.yaml"] += fmt.Sprintf("- {name: %s, version: 1.0.0, condition: %[1]s.enabled}\n", name)
		for path, text := range withSections(5) {
			files["charts/"+name+"/"+path] = text
		}
		files["charts/"+name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + name + "}"
	}
	return files
}

func BenchmarkGenerating(b *testing.B) {
	for name, files := range map[string]func(int) charttest.Files{"sections": func(n int) charttest.Files { return withSections(5 * n) }, "sub-charts": withSubcharts} {
		for _, size := range []int{4, 40, 400} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				chart := charttest.New(b, files(size)).Root
				b.Run("shape", func(b *testing.B) {
					for b.Loop() {
						shape.Of(chart)
					}
				})
				b.Run("schema", func(b *testing.B) {
					values := shape.Of(chart)
					described := Package{Name: "app", Version: "1.0.0", Base: baseSchema()}
					for b.Loop() {
						Schema(described, values)
					}
				})
			})
		}
	}
}
