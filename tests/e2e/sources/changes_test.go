package sources

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

func TestEditingAPostRendererIsAnUpdateIfItChangesTheManifest(t *testing.T) {
	k, s := start(t)
	k.Apply(e2e.ConfigMap("outside", "{region: north}"))
	s.Templates("app", e2e.ConfigMap(`"{{ .Release.Name }}"`, `{chart: app-1.0.0, token: "{{ randAlphaNum 9 }}", `+
		`region: "{{ dig "data" "region" "none" (lookup "v1" "ConfigMap" .Release.Namespace "outside") }}"}`))
	edit := func(word, comment string) {
		require.NoError(t, os.Chmod(s.Write("filter.sh", "#!/bin/sh\n# "+comment+"\nsed s/app-1.0.0/"+word+"/\n"), 0o700))
		s.Write("filter.sed", "# "+comment+"\ns/app-1.0.0/"+word+"/\n")
	}
	s.Resources(stack.Chart("script", "chart: ./app, postRenderer: {command: ./filter.sh}"),
		stack.Chart("argument", "chart: ./app, postRenderer: {command: sed, args: [--file=filter.sed]}"))
	edit("first", "")
	require.NoError(t, s.UseProvider(tools.Releases[0]))
	s.Up("--skip-preview")
	require.NoError(t, s.UseProvider(""))

	// The released plugin didn't store what the post-renderer did, so the record has to tell.
	k.Patch("ConfigMap", "outside", "kubectl", "{data: {region: south}}")
	assert.NotContains(t, s.Up("--skip-preview", "--expect-no-changes"), "post-renderer")

	edit("first", "a comment")
	s.Unchanged()
	edit("second", "a comment")
	assert.Contains(t, s.Up(), "the post-renderer's output changed")
	for _, name := range []string{"script", "argument"} {
		assert.Equal(t, "second", data(k, name, "chart"))
		assert.Equal(t, []string{"1 superseded", "2 deployed"}, stack.History(k, name))
	}
	s.Unchanged()
}

func TestReplaceOnChangesTakesAnyPath(t *testing.T) {
	_, s := start(t)
	s.Templates("app", stamp)
	program := func(tier, size, timeout string) {
		values := "{tier: " + tier + ", size: " + size + "}"
		s.Resources(
			stack.Chart("tier", "chart: ./app, values: "+values, "replaceOnChanges: [values.tier]"),
			stack.Declare(stack.ReleaseType, "release", "chart: ./app, values: "+values, "replaceOnChanges: [values.tier]"),
			stack.Chart("secret", "chart: ./app, values: {db: {fn::secret: "+values+"}}", "replaceOnChanges: [values.db.tier]"),
			stack.Chart("timeout", "chart: ./app, timeout: "+timeout, "replaceOnChanges: [timeout]"),
			stack.Chart("all", "chart: ./app, postRenderer: {command: cat}, values: {a: {fn::secret: b}}", `replaceOnChanges: ["*"]`))
	}
	program("bronze", "small", "100")
	require.NoError(t, s.UseProvider(tools.Releases[0]))
	s.Up("--skip-preview")
	require.NoError(t, s.UseProvider(""))
	s.Unchanged()

	program("bronze", "large", "100")
	report := s.Report("preview")
	for name, step := range map[string]string{"tier": "update", "release": "update", "secret": "update", "timeout": "same", "all": "same"} {
		assert.Equal(t, []string{step}, report.Steps(name), name)
	}

	program("silver", "small", "200")
	report = s.Report("up", "--skip-preview")
	for _, name := range []string{"tier", "release", "secret", "timeout"} {
		assert.Contains(t, report.Steps(name), "replace", name)
	}
	assert.Equal(t, []string{"same"}, report.Steps("all"))
	s.Unchanged()
}
