package typed

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestArgumentsBecomeTheInputsOfAChart(t *testing.T) {
	t.Parallel()
	for arguments, c := range map[string]struct{ name, inputs, err string }{
		"./app": {inputs: "{chart: ./app}"},
		"app --repo https://h/charts --version=1.2 --name db":    {name: "db", inputs: `{chart: app, version: "1.2", repositoryOpts: {repo: "https://h/charts"}}`},
		"--plain-http oci://h/app@sha256:ab --dependency-update": {inputs: `{chart: "oci://h/app@sha256:ab", plainHttp: true, dependencyUpdate: true}`},
		"app.tgz --helm-version 4":                               {inputs: "{chart: app.tgz, helmVersion: 4}"},
		"git+ssh://git@h/repo@app?ref=v1":                        {inputs: `{chart: "git+ssh://git@h/repo@app?ref=v1"}`},
		"app --repo=git+file://repo@charts":                      {inputs: `{chart: app, repositoryOpts: {repo: "git+file://repo@charts"}}`},
		"git+https://h/repo@app":                                 {inputs: `{chart: "git+https://h/repo@app"}`},

		"":                                  {err: "name one chart, not 0"},
		"app 1.2.0":                         {err: "--version string"},
		"app --password hunter2":            {err: "unknown flag: --password"},
		"app --repo=https://me:hunter2@h":   {err: "holds a login"},
		"git+https://hunter2@h/repo@app":    {err: "holds a login"},
		"git+ssh://me:hunter2@h/repo@app":   {err: "holds a login"},
		"app --nonsense=oci://me:hunter2@h": {err: "holds a login"},
	} {
		t.Run(arguments, func(t *testing.T) {
			t.Parallel()
			name, inputs, err := parseArguments(strings.Fields(arguments))
			if c.err != "" {
				require.ErrorContains(t, err, c.err)
				assert.NotContains(t, err.Error(), "hunter2")
				return
			}
			require.NoError(t, err)
			text, err := yaml.Marshal(inputs)
			require.NoError(t, err)
			assert.YAMLEq(t, c.inputs, string(text))
			assert.Equal(t, c.name, name)
		})
	}
}
