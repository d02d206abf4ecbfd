package typed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const plainShop = `import pulumi, pulumi_helmchain as helmchain
helmchain.Chart("store", chart="web-shop", version="1.0.0", repository_opts={"repo": %q}, namespace=%q,
    values={"replicaCount": 2, "log-level": "debug", "tracing.enabled": True, "password": pulumi.Output.secret("hidden"), "TLSMode": None})
`

const typedShop = `import pulumi, helmchain_store
helmchain_store.Store("store", namespace=%q, extra_values={"TLSMode": None},
    values={"replica_count": 2, "log_level": "debug", "tracing_enabled": True, "password": pulumi.Output.secret("hidden")})
`

func TestSwitchingBetweenChartAndTypedClassChangesNothing(t *testing.T) {
	p := newProject(t, python)
	plain := fmt.Sprintf(plainShop, p.repository.URL, p.k.Namespace)
	p.Write(p.file, plain)
	p.Up("--skip-preview")
	assert.Empty(t, data(p.k, "store")["tlsMode"], "None removes a default")
	assert.Equal(t, "10", data(p.k, "store")["maxConnections"])

	p.addShop("--version 1.0.0 --name store")
	for _, program := range []string{fmt.Sprintf(typedShop, p.k.Namespace), plain} {
		p.Write(p.file, program)
		p.Up("--expect-no-changes", "--diff")
	}
	p.Write(p.file, fmt.Sprintf(typedShop, p.k.Namespace))
	p.edit(edit{`"store", `, `"renamed", opts=pulumi.ResourceOptions(aliases=[pulumi.Alias(name="store")]), `})
	p.Up("--skip-preview")
	assert.Equal(t, []string{"1 deployed"}, stack.History(p.k, "store"))

	p.edit(edit{`"debug"`, `"warn"`})
	assert.Contains(t, p.Fails("preview", "--expect-no-changes", "--diff"), "warn")
}

func TestTypedChartsAreGeneratedAgainByInstall(t *testing.T) {
	p := newProject(t, python)
	p.addShop("--version 1.0.0 --name store")
	p.Write(p.file, fmt.Sprintf(typedShop, p.k.Namespace))
	sdk := filepath.Join(p.Dir, "sdks", "helmchain-store")
	assert.Contains(t, read(t, sdk, "helmchain_store", "_inputs.py"), "How many pods serve the shop.")

	// A fresh clone has only Pulumi.yaml to go by.
	installed, err := filepath.Glob(filepath.Join(p.Dir, ".venv", "lib", "*", "site-packages", "helmchain_store*"))
	require.NoError(t, err)
	for _, dir := range append(installed, sdk) {
		require.NoError(t, os.RemoveAll(dir))
	}
	assert.Contains(t, p.Fails("preview"), "No module named 'helmchain_store'")
	// Pulumi takes an entry that is named like the plugin in place of each of its extensions.
	p.Write("Pulumi.yaml", strings.Replace(read(t, p.Dir, "Pulumi.yaml"), "  helmchain: ", "  helmchain-base: ", 1))
	p.Must("install")
	p.Up("--skip-preview")
	assert.Subset(t, data(p.k, "store"), map[string]any{"version": "1.0.0", "tracing": "true"})
}
