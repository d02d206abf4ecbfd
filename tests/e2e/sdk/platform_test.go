package sdk

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// Not parallel, since it takes both clusters.
func TestPlatformDeploysToTwoClustersAtOnceAndPreviewsWithNeither(t *testing.T) {
	tools.Optional(t, "python3")
	s := project(t, "examples/platform", stack.Options{NoProvider: true})
	s.Must("stack", "init", "prod")
	installFromClone(t, s)
	run := pythonWithCLI(t, s, "git+"+gitURL(clone(t))+"#subdirectory=sdk/python")

	stacks := map[string]struct {
		k                            *cluster.Kube
		replicas, logLevel, schedule string
	}{
		"dev":  {borrow(t), "1", "debug", "@weekly"},
		"prod": {borrow(t), "3", "warn", "@hourly"},
	}
	password := func(name string) string { return "password-of-" + name }
	together := func(start func(name string) *stack.Running) {
		dev, prod := start("dev"), start("prod")
		assert.NotContains(t, dev.Succeeds()+prod.Succeeds(), password(""))
	}
	for name, want := range stacks {
		s.Write("kubeconfigs/"+name+".yaml", want.k.Kubeconfig())
		s.Must("config", "set", "--stack", name, "--secret", "databasePassword", password(name))
	}

	program := read(t, s.Dir, "__main__.py")
	s.Write("__main__.py", strings.Replace(program, "depends_on=[backups]", "", 1))
	assert.Contains(t, run("dev", "preview").Fails(), "nothing provides demo.example.com/v1 Backup")
	s.Write("__main__.py", program)

	together(func(name string) *stack.Running { return s.Start("up", "--stack", name) })
	for name, want := range stacks {
		shop := want.k.In("shop")
		deployment := shop.Get("Deployment", "shop")
		assert.Equal(t, want.replicas, cluster.Field(deployment, ".status.readyReplicas"), name)
		assert.Equal(t, "--log-level="+want.logLevel, cluster.Field(deployment, ".spec.template.spec.containers[0].args[0]"), name)
		assert.Equal(t, want.schedule, cluster.Field(shop.Get(backupCRD, "shop"), ".spec.schedule"), name)
		assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(password(name))),
			cluster.Field(shop.Get("Secret", "shop"), ".data.DATABASE_PASSWORD"), name)
		assert.Equal(t, cluster.Field(shop.Get("Service", "shop"), ".spec.clusterIP")+"\n", s.Stdout("stack", "output", "--stack", name, "shopAddress"), name)
		backups := want.k.In("backups")
		assert.Equal(t, "128Mi", cluster.Field(backups.Get("Deployment", "backups-operator"), ".spec.template.spec.containers[0].resources.limits.memory"), name)
		assert.Equal(t, "@monthly", cluster.Field(backups.Get(backupCRD, "archive"), ".spec.schedule"), name)
	}

	// What the workflow does with a pull request: it has the state, and no kubeconfig.
	kubeconfigs, settings := filepath.Join(s.Dir, "kubeconfigs"), read(t, s.Dir, "Pulumi.prod.yaml")
	require.NoError(t, os.Rename(kubeconfigs, kubeconfigs+".away"))
	s.Must("config", "set", "--stack", "prod", "helmchain:previewMode", "offline")
	s.Write("values/prod.yaml", "replicas: 4\nlogLevel: warn\n")
	output := run("prod", "preview").Succeeds()
	assert.Regexp(t, `Deployment.* shop/shop`, output)
	assert.NotContains(t, output, "to replace")
	s.Write("values/prod.yaml", "replicas: many\n")
	assert.Contains(t, run("prod", "preview").Fails(), "spec.replicas")
	require.NoError(t, os.Rename(kubeconfigs+".away", kubeconfigs))
	s.Write("Pulumi.prod.yaml", settings)

	together(func(name string) *stack.Running { return s.Start("destroy", "--skip-preview", "--stack", name) })
	for name, want := range stacks {
		assert.Nil(t, want.k.Get("CustomResourceDefinition", backupCRD), name)
		assert.Empty(t, want.k.In("shop").List("Secret", ""), name)
	}
}
