package sources

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/chartserver"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const password = "hunter-two"

type refusal struct{ name, properties, message string }

// refuses previews each Chart alone, since the first failure ends a preview.
func refuses(t *testing.T, s *stack.Stack, refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		s.Resources(stack.Chart(r.name, r.properties))
		output := s.Fails("preview")
		assert.Regexp(t, r.message, output, r.name)
		assert.NotContains(t, output, password, r.name)
	}
}

func TestWrongChartOrValuesFailThePreview(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	repository, registry := chartserver.NewRepository(t, chartserver.Options{}), chartserver.NewRegistry(t, chartserver.Options{})
	old := chart("app", "0.15.2")
	old.Signer = chartserver.NewSigner(t)
	url := fmt.Sprintf("chart: %q", repository.Publish(old))
	registry.PublishAs(old, "0.15.7")
	s.Write("stranger.gpg", string(chartserver.NewSigner(t).Keyring))
	s.Write("prod.yaml", "fine: 1\nalso: 2\nbroken: a: b\n")

	refuses(t, s, []refusal{
		{"url", strings.Replace(url, "://", "://ci:"+password+"@", 1) + ", version: 0.15.7", `holds version 0\.15\.2, but version 0\.15\.7`},
		{"tag", fmt.Sprintf(`chart: "%s/app", plainHttp: true, version: 0.15.7`, registry.URL), `holds version 0\.15\.2, but version 0\.15\.7`},
		{"signature", url + ", verify: true, keyring: " + file("stranger.gpg"), "signed by a key that is not in the keyring"},
		{"yaml", url + ", valueYamlFiles: [" + file("prod.yaml") + "]", `prod\.yaml: line 3: invalid YAML`},
		{"post-renderer", url + `, postRenderer: {command: "false"}`, "post-renderer false: exit status 1"},
	})
}

func TestLimitsAreRefusedClearly(t *testing.T) {
	t.Parallel()
	s := stack.New(t, nil, stack.Options{})
	s.Templates("app", stamp)
	s.Templates("many", "{{ range until 10001 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: n{{ . }} } }\n{{ end }}")
	huge, padding := chart("huge", "1.0.0"), strings.Repeat("0", 4<<20)
	for i := range 26 {
		huge.Files[fmt.Sprint("padding", i)] = padding
	}
	huge.WriteArchive(t, s.Dir)
	escaping := chart("escaping", "1.0.0")
	escaping.Files["../../outside"] = "text"
	escaping.WriteArchive(t, s.Dir)
	s.Write("deep.yaml", strings.Repeat("{a: ", 101)+"1"+strings.Repeat("}", 101))
	s.Write("long.yaml", "a: "+strings.Repeat("x", 8<<20))
	s.Write("aliased.yaml", "a: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a, ", 16)+"]")
	repository := chartserver.NewRepository(t, chartserver.Options{})
	// No body follows, so only a refusal from the header gives this message.
	repository.Handle("/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(256<<20+1))
	})

	refuses(t, s, []refusal{
		{"size", "chart: ./huge-1.0.0.tgz", "unpacked, it is larger than the limit of 100 MiB"},
		{"path", "chart: ./escaping-1.0.0.tgz", "outside the chart's folder"},
		{"depth", "chart: ./app, valueYamlFiles: [" + file("deep.yaml") + "]", "deeper than the limit of 100 levels"},
		{"file", "chart: ./app, valueYamlFiles: [" + file("long.yaml") + "]", `long\.yaml.*larger than the limit of 8 MiB`},
		{"aliases", "chart: ./app, valueYamlFiles: [" + file("aliased.yaml") + "]", "aliases expand to more than the limit of 16 MiB"},
		{"index", fmt.Sprintf("chart: app, repositoryOpts: {repo: %q}", repository.URL), `index\.yaml: .*larger than the limit of 256 MiB`},
		{"objects", "chart: ./many", "renders 10001 objects, and the limit is 10000"},
	})
}
