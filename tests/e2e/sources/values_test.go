package sources

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/tests/encoded"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var dumpChart = map[string]string{
	"values.yaml": "{colour: grey, list: [a], map: {a: 1}, text: a, number: 1, flag: true, probe: {path: /, port: 80}}",
	"templates/dump.yaml": e2e.ConfigMap(`"{{ .Release.Name }}"`,
		`{json: {{ toJson .Values | quote }}, number: "{{ .Values.number }} {{ kindOf .Values.number }}"}`),
}

func TestValuesGiveWhatHelmTemplateGives(t *testing.T) {
	k, s := start(t)
	s.Chart("dump", dumpChart)
	cases := []struct {
		name   string
		files  []string
		inline string
	}{
		{"order", []string{"{colour: red, text: one, map: {b: 2}}", "{colour: green, text: two, list: [b]}"}, "{colour: blue, map: {c: 3}}"},
		{"nulls", []string{"probe: {path: null}\ntext: ~\n"}, "{}"},
		{"empty-in-file", []string{`{list: [], extra: {}, text: "", number: 0, flag: false}`}, "{}"},
		{"empty-inline", nil, `{list: [], extra: {}, text: "", number: 0, flag: false}`},
		{"small-numbers", []string{"map: {b: 1000000.5}"}, "{number: 999999}"},
		{"bom", []string{"\uFEFFcolour: grün\n"}, "{}"},
		{"joined-boms", []string{"\uFEFFcolour: red\n---\n\uFEFFtext: two\n"}, "{}"},
		{"utf16", []string{"colour: grün\r\n"}, "{}"},
		{"crlf", []string{"text: |\r\n  one\r\n  two\r\n"}, "{}"},
		{"documents", []string{"colour: red\ntext: one\n---\ncolour: green\n"}, "{}"},
		{"anchors", []string{"base: &base {a: 5}\nmap: {<<: *base, b: 6}\n"}, "{}"},
		{"comments", []string{"# nothing here\n"}, "{}"},
		{"json", []string{"{\n\t\"colour\": \"red\",\n\t\"list\": [1, 2]\n}"}, "{}"},
	}
	var program []string
	expected := map[string]any{}
	for _, c := range cases {
		var assets, flags []string
		for i, content := range c.files {
			path := s.Write(fmt.Sprintf("values/%s-%d.yaml", c.name, i), content)
			assets, flags = append(assets, file(path)), append(flags, "-f", path)
		}
		program = append(program, stack.Chart(c.name, fmt.Sprintf("chart: ./dump, valueYamlFiles: [%s], values: %s", strings.Join(assets, ", "), c.inline)))

		// Helm 4, since Helm 3 reads only a file's first document.
		rendered := s.Helm(4, append(append([]string{"template", c.name, "./dump"}, flags...), "-f", s.Write("values/inline.yaml", c.inline))...)
		var configMap map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(rendered), &configMap))
		expected[c.name] = configMap["data"]
	}
	s.Resources(program...)
	// Helm 4 can't read UTF-16, so it was given the same text in UTF-8.
	s.Write("values/utf16-0.yaml", string(encoded.UTF16(binary.LittleEndian, "\uFEFFcolour: grün\r\n")))

	s.Up("--skip-preview")
	for name, want := range expected {
		assert.Equal(t, want, k.Get("ConfigMap", name).Object["data"], name)
	}
}

func TestAssetsBecomeTextAndRemovingTheLastValueRestoresTheDefault(t *testing.T) {
	k, s := start(t)
	s.Chart("dump", dumpChart)
	s.Write("motd.txt", "first")
	s.Write("values.yaml", "colour: red")
	assets := stack.Chart("assets", "chart: ./dump, values: {list: ["+file("motd.txt")+", "+text("inline")+"]}, "+
		"valueYamlFiles: ["+file("values.yaml")+", "+text("big: 9007199254740993")+"]")
	s.Resources(assets, stack.Chart("emptied", "chart: ./dump, values: {colour: red}"))
	s.Up("--skip-preview")
	assert.Regexp(t, `"big":9007199254740993,"colour":"red".*"list":\["first","inline"\]`, data(k, "assets", "json"))
	assert.Contains(t, data(k, "emptied", "json"), `"colour":"red"`)

	s.Write("motd.txt", "second")
	s.Write("values.yaml", "colour: blue")
	s.Resources(assets, stack.Chart("emptied", "chart: ./dump"))
	s.Up("--skip-preview")
	assert.Regexp(t, `"colour":"blue".*"list":\["second","inline"\]`, data(k, "assets", "json"))
	assert.Contains(t, data(k, "emptied", "json"), `"colour":"grey"`)
}
