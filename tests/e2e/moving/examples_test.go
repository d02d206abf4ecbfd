package moving

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// forTheMove matches the lines of a program that go once it has moved.
const forTheMove = ` +(take_ownership|disable_hooks)=True,\n`

// retain is the first step away from pulumi-kubernetes.
func (e *example) retain() {
	e.edit("before.py", `(?m)^opts = pulumi.ResourceOptions\(`, "${0}retain_on_delete=True, ")
	e.Up("--skip-preview")
}

func (e *example) switchPrograms() { e.edit("Pulumi.yaml", "before.py", "after.py") }

// webRelease returns the name that the v3 Release was given, and puts it in the config.
func (e *example) webRelease() string {
	name := e.k.In("shop").Get("PersistentVolumeClaim", "uploads").GetAnnotations()["meta.helm.sh/release-name"]
	require.Regexp(e.t, `^web-\w+$`, name)
	e.Config("webRelease", name)
	return name
}

// finish takes the steps that follow the adoption, for the selected stack.
func (e *example) finish(program string, before objects) {
	e.edit(program, forTheMove, "")
	e.Up("--skip-preview")
	e.Preview("--refresh", "--expect-no-changes")
	assert.Equal(e.t, before, e.objects())
}

// upgradeAndDestroy is also the control: the comparison must see the new image, and nothing else.
func (e *example) upgradeAndDestroy(web string, before objects) {
	e.edit("after.py", "nginx:1.28", "nginx:1.29")
	e.Up("--skip-preview")
	assert.Equal(e.t, []string{"shop/Deployment/" + web}, e.objects().disturbed(before))
	assert.Equal(e.t, "nginx:1.29", image(e.k.In("shop"), web))

	e.Destroy("--skip-preview")
	e.assertNothingIsLeft()
}

func image(k *cluster.Kube, deployment string) string {
	return cluster.Field(k.Get("Deployment", deployment), ".spec.template.spec.containers[0].image")
}

func TestMovingInFromV3Releases(t *testing.T) {
	e := newExample(t, "v3-release", "backups", "shop")
	e.newStack("dev")
	e.Up("--skip-preview")
	before := e.deployed("shop/Secret/db", "shop/PersistentVolumeClaim/uploads", "shop/Job/setup")

	e.retain()
	e.switchPrograms()
	e.Config("webRelease", "web")
	slip := e.Preview()
	web := e.webRelease()
	assert.Contains(t, slip, "set `name: "+web+"`")
	moved := e.Up()
	assert.Contains(t, moved, "v3:Release web delete[retain]")
	assert.NotRegexp(t, `second copy|to add|to change`, moved)
	assert.Equal(t, before, e.objects())

	e.finish("after.py", before)
	for release, namespace := range map[string]string{"backup-crds": "backups", "backup-operator": "backups", "db": "shop", web: "shop"} {
		assert.Equal(t, secondRevision, stack.History(e.k.In(namespace), release), release)
	}
	e.upgradeAndDestroy(web, before)
}

func TestMovingInFromV4Charts(t *testing.T) {
	e := newExample(t, "v4-chart", "backups", "shop")
	e.newStack("dev")
	e.Up("--skip-preview")
	before := e.deployed("shop/Secret/db", "shop/PersistentVolumeClaim/uploads", "shop/Deployment/storefront")

	e.retain()
	e.switchPrograms()
	undo := e.edit("after.py", `disable_hooks=True,`, "")
	assert.Contains(t, e.Preview(), "1 hook to run")
	undo()
	moved := e.Up()
	assert.Contains(t, moved, "PersistentVolumeClaim shop:shop/uploads delete[retain]")
	assert.NotRegexp(t, `to add|to run`, moved)
	assert.Equal(t, before, e.objects())

	e.finish("after.py", before)
	for release, namespace := range map[string]string{"backup-crds": "backups", "backup-operator": "backups", "db": "shop", "storefront": "shop"} {
		assert.Equal(t, firstRevision, stack.History(e.k.In(namespace), release), release)
	}
	e.upgradeAndDestroy("storefront", before)
}

// helmfile syncs an environment of the helmfile beside the project.
func (e *example) helmfile(helm tools.Tool, environment string) {
	binary, err := tools.Path(helm)
	require.NoError(e.t, err)
	file := filepath.Join(e.Dir, "..", "before", "helmfile.yaml.gotmpl")
	e.StartProgram(tools.Installed(e.t, tools.Helmfile), "--file", file, "--helm-binary", binary, "--environment", environment, "sync").Succeeds()
}

func TestMovingInFromAHelmfile(t *testing.T) {
	tools.Installed(t, tools.Helmfile)
	e := newExample(t, "helmfile/after", "backups", "shop-dev", "shop-prod")
	dev, prod := e.k.In("shop-dev"), e.k.In("shop-prod")
	// Both environments are in one cluster, where dev's `installed: false` would uninstall what prod has installed.
	e.helmfile(tools.Helm4, "dev")
	e.helmfile(tools.Helm4, "prod")
	before := e.deployed("shop-dev/Secret/db", "shop-prod/PersistentVolumeClaim/uploads", "shop-prod/Job/setup")
	require.Equal(t, []string{"nginx:1.29", "nginx:1.28"}, []string{image(dev, "web"), image(prod, "web")})

	e.newStack("dev")
	e.Up("--skip-preview")
	assert.Equal(t, firstRevision, stack.History(e.k.In("backups"), "backup-operator"), "dev leaves it out")
	e.newStack("prod")
	moved := e.Up()
	for _, chart := range []string{"backup-crds", "backup-operator", "db", "web"} {
		assert.Contains(t, moved, "upgrade "+chart+" 1.0.0 as revision 2: no object changes")
	}
	assert.Equal(t, before, e.objects())

	e.finish("__main__.py", before)
	for namespace, releases := range map[string][]string{"backups": {"backup-crds", "backup-operator"}, "shop-dev": {"db", "web"}, "shop-prod": {"db", "web"}} {
		for _, release := range releases {
			assert.Equal(t, secondRevision, stack.History(e.k.In(namespace), release), namespace+"/"+release)
		}
	}

	// As the control, the comparison must see the new image, and nothing else.
	e.Up("--skip-preview", "--stack", "dev", "--config", "webTag=1.30")
	assert.Equal(t, []string{"shop-dev/Deployment/web"}, e.objects().disturbed(before))
	assert.Equal(t, "nginx:1.30", image(dev, "web"))
	assert.Equal(t, []string{"1 superseded", "2 superseded", "3 deployed"}, stack.History(dev, "web"))

	e.Destroy("--skip-preview", "--stack", "dev")
	e.Destroy("--skip-preview", "--stack", "prod")
	e.assertNothingIsLeft()
}
