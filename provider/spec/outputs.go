package spec

// ChartOutputs lists the outputs of a Chart and of a Manifests.
var ChartOutputs = []Field{
	{Name: "name", Type: text, Required: true, Doc: "The release's name, even if it was defaulted."},
	{Name: "namespace", Type: text, Required: true, Doc: "The release's namespace, likewise."},
	{Name: "exported", Type: mapOf(text), Required: true, Doc: "The value of each of the `exports`. A map or a list is given as JSON."},
	{Name: "status", Type: status, Required: true, Doc: "The release as Helm sees it."},
	{
		Name: "resourceNames", Type: mapOf(listOf(text)), Required: true,
		Doc: "The release's objects as `namespace/name`, under keys such as `Deployment.apps/apps/v1` and `Service/v1`. Hooks and `crds/` are not listed.",
	},
	{Name: "notes", Type: text, Required: true, Doc: "The chart's rendered `NOTES.txt`. It is secret when any value is."},
	{Name: "provides", Type: provides, Required: true, Doc: "What the chart gives to those that depend on it."},
	{
		Name: "loadBalancers", Type: mapOf(listOf(text)), Required: true,
		Doc: "The IP addresses and host names of each LoadBalancer Service, by `namespace/name`.",
	},
	{Name: "lastApplied", Type: text, Required: true, Doc: "When the release was last written, in RFC 3339. It is unknown in a preview that will write it."},
}

// ReleaseOutputs lists what a Release outputs besides ChartOutputs.
var ReleaseOutputs = []Field{
	{Name: "drift", Type: listOf(text), Required: true, Doc: "What the last refresh found changed in the cluster. The next update puts it right."},
	{Name: "applied", Type: text, Required: true, Secret: true, Doc: "The provider's own notes on the last update."},
}

var status = objectOf("ReleaseStatus", "A Helm release's identity and state.",
	Field{Name: "name", Type: text, Required: true, Doc: "The release's name."},
	Field{Name: "namespace", Type: text, Required: true, Doc: "The release's namespace."},
	Field{Name: "revision", Type: integer, Required: true, Doc: "The newest revision."},
	Field{Name: "status", Type: text, Required: true, Doc: "Helm's status for that revision, such as `deployed` or `failed`."},
	Field{Name: "chart", Type: text, Required: true, Doc: "The chart's name."},
	Field{Name: "version", Type: text, Required: true, Doc: "The chart's resolved version."},
	Field{Name: "appVersion", Type: text, Required: true, Doc: "The version of the application in the chart."},
)

var provides = objectOf("Provides", "The APIs that a chart adds to its cluster.",
	Field{Name: "crds", Type: listOf(providedCRD), Required: true, Doc: "Its CRDs, from `crds/`, templates, hooks, sub-charts, the ConfigMaps of its Jobs and `providesCrds`."},
	Field{Name: "apis", Type: listOf(text), Required: true, Doc: "The APIs of its APIServices, its `providesApis`, and those that it waited for as `expectedApis` or `expectedCrds`."},
	Field{Name: "cluster", Type: text, Required: true, Doc: "A hash of its cluster's address."},
	Field{Name: "clusterUid", Type: text, Required: true, Doc: "The UID of its cluster's `kube-system` namespace, or empty if that can't be read."},
	Field{Name: "promised", Type: listOf(text), Doc: "Those of its APIs that a Job or an operator brings."},
	Field{Name: "dependsOn", Type: listOf(text), Doc: "The URNs of a Chart's direct dependencies, with those of the components around it."},
)

var providedCRD = objectOf("ProvidedCrd", "A summary of a CustomResourceDefinition.",
	Field{Name: "name", Type: text, Required: true, Doc: "The CRD's name."},
	Field{Name: "group", Type: text, Required: true, Doc: "Its API group."},
	Field{Name: "kind", Type: text, Required: true, Doc: "The kind that it defines."},
	Field{Name: "namespaced", Type: boolean, Required: true, Doc: "Whether instances live in a namespace."},
	Field{Name: "versions", Type: listOf(text), Required: true, Doc: "Its served versions."},
	Field{Name: "digest", Type: text, Required: true, Doc: "A hash of its schemas, labels and annotations."},
	Field{Name: "schemaDigest", Type: text, Doc: "A hash of its schemas alone."},
)
