package spec

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
)

// Recheck names the one setting that is never stored.
const Recheck = "recheck"

// Config is the provider's settings.
type Config struct {
	Kube              kube.Settings
	Offline           dependency.Offline
	Namespace         string
	PreviewMode       string
	ClusterIdentifier string
	Data              DataSettings
	DeleteUnreachable bool
	WatchComponents   bool
	Driver            string
	Helm              engine.Version
	CheckImages       bool
	ServerDryRun      bool
	Checks            validate.Lists
	Recheck           string
	ReportDir         string
	PolicyObjects     bool
}

// DataSettings say which data may be deleted.
type DataSettings struct {
	// Protect is nil if it is not set.
	Protect   *bool
	AllowLoss []plan.Permission
}

// Fields describes the settings, and binds each to its place in d.
func (d *DataSettings) Fields() []Field {
	return []Field{
		{
			Name: "allowDataLoss", Into: &d.AllowLoss, Type: listOf(text),
			Doc: "The data that an update may delete, each as `NAMESPACE/Kind/NAME`, or `Kind/NAME` if cluster-scoped. `*` stands for any text within a part. The stack's `helmchain:allowDataLoss` counts for every provider.",
		},
		{
			Name: "protectData", Into: &d.Protect, Type: boolean, Otherwise: "the stack's `helmchain:protectData`, or else only a destroy needs no permission",
			Doc: "`true` also refuses a destroy that would delete data. `false` lets any command delete any data.",
		},
	}
}

// Fields describes the settings, and binds each to its place in c.
func (c *Config) Fields() []Field { return append(c.generalFields(), c.Data.Fields()...) }

func (c *Config) generalFields() []Field {
	return []Field{
		{
			Name: "kubeconfig", Into: &c.Kube.Kubeconfig, Type: text, Secret: true, Confidential: true,
			Doc:       "A kubeconfig's contents as text or as an object, its path, or several paths as in `KUBECONFIG`.",
			Otherwise: "that of a Chart's `kubernetes.Provider` or of the stack's `kubernetes:` config, then `KUBECONFIG`, then `~/.kube/config`, then the pod's service account",
		},
		{Name: "context", Into: &c.Kube.Context, Type: text, Doc: "The kubeconfig context to use.", Otherwise: "the current context"},
		{Name: "namespace", Into: &c.Namespace, Type: text, Doc: "The namespace of new charts that name none.", Otherwise: "the namespace of the context or of the pod, or `default`"},
		{
			Name: "previewMode", Into: &c.PreviewMode, Type: previewMode, Default: "auto",
			Doc: "Whether a preview reads the cluster. `pulumi up`, `refresh` and `destroy` always do.",
		},
		{
			Name: "kubeVersion", Into: &c.Offline.KubeVersion, Type: text, Doc: "The Kubernetes version that an offline preview assumes, such as `1.34.2`.",
			Otherwise: "the version of the provider's Kubernetes libraries",
		},
		{
			Name: "apiVersions", Into: &c.Offline.APIVersions, Type: listOf(text),
			Doc: "APIs that an offline preview assumes beyond the built-in ones, each as `group/version` or `group/version/Kind`.",
		},
		{
			Name: "clusterIdentifier", Into: &c.ClusterIdentifier, Type: text,
			Doc:       "A name for the cluster. While it stays the same, no change of kubeconfig replaces a release; changing it replaces them all.",
			Otherwise: "clusters are told apart by their address and the UID of `kube-system`",
		},
		flag("checkImages", &c.CheckImages, "Ask the registries about each new image, with the logins that are used for charts, and warn of a tag or a digest that doesn't exist."),
		flag("serverDryRun", &c.ServerDryRun, "Also ask the API server about each changed object, which brings in admission webhooks. It stores nothing, and needs the right to write the object."),
		{Name: "skipChecks", Into: &c.Checks.Skip, Type: listOf(check), Doc: "Checks whose errors are only warnings and whose warnings are left out, in every Chart."},
		{
			Name: "strictChecks", Into: &c.Checks.Strict, Type: listOf(check),
			Doc: "Checks and kinds of risk whose warnings fail the preview and the update, in every Chart whose `skipChecks` doesn't list them.",
		},
		{
			Name: Recheck, Into: &c.Recheck, Type: Type{Kind: Switch},
			Doc: "With `true`, `pulumi preview` checks unchanged Charts too, as their next deploy will be. With a version such as `1.36`, it does so as if the cluster ran that Kubernetes. " +
				"It changes nothing and isn't stored, and `pulumi up` ignores it.",
			Otherwise: "`HELMCHAIN_RECHECK`, then the stack's `helmchain:recheck`, then `false`",
		},
		{
			Name: "reportDir", Into: &c.ReportDir, Type: text, Doc: "A folder in which a preview writes its report: JSON and rendered YAML for each release, and `summary.md`.",
			Otherwise: "`HELMCHAIN_REPORT_DIR`, then the stack's `helmchain:reportDir`, then no report",
		},
		flag("policyObjects", &c.PolicyObjects, "Give policy packs each release's objects, as the input `renderedObjects` of its Release. They are then stored in the state, encrypted."),
		flag("deleteUnreachable", &c.DeleteUnreachable, "Drop a release from the stack on refresh or destroy when its cluster can't be reached. Nothing is uninstalled."),
		{
			Name: "watchComponents", Into: &c.WatchComponents, Type: boolean, Default: true,
			Doc: "Let a Chart see what the components around it depend on. For that, Pulumi shows the provider each resource that the program registers.",
		},
		{Name: HelmVersion, Into: &c.Helm, Type: integer, Doc: "The Helm, 3 or 4, of every Chart that names none.", Otherwise: "3"},
		{Name: "driver", Into: &c.Driver, Type: driver, Default: "secret", Doc: "Where new releases keep their Helm records. An existing release stays where it is."},
		{Name: "qps", Into: &c.Kube.QPS, Type: Type{Kind: Number}, Default: 500.0, Doc: "The most requests per second that the provider sends to a cluster."},
		{Name: "burst", Into: &c.Kube.Burst, Type: integer, Default: 1000.0, Doc: "How many requests may go at once before `qps` applies."},
	}
}

var previewMode = enum("PreviewMode", "Whether a preview reads the cluster.",
	Choice{"auto", "Use the cluster if it answers, and otherwise preview offline."},
	Choice{"offline", "Never contact a cluster in a preview."},
	Choice{"cluster", "Fail if the cluster can't be reached."},
)

var driver = enum("Driver", "The kind of object that holds Helm's release records.",
	Choice{"secret", "Secrets, as in Helm."},
	Choice{"configmap", "ConfigMaps. Anyone who can read them can read the release's secret values."},
)
