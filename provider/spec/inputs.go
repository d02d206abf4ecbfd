package spec

// Inputs lists the inputs of a Chart and of a Release.
var Inputs = []Field{
	{
		Name: "chart", Type: text, Required: true,
		Doc: "A folder, an archive, a URL, an `oci://` reference, `repo/name` from Helm's settings, or a name in `repositoryOpts.repo`.",
	},
	{Name: "version", Type: text, Doc: "An exact chart version, or a range such as `~1.6.0`.", Otherwise: "the newest release"},
	{Name: "repositoryOpts", Type: repositoryOpts, Doc: "The repository that holds the chart, and how to log in to it."},
	flag("devel", "Let the newest version be a pre-release."),
	flag("plainHttp", "Talk to an OCI registry without TLS."),
	flag("verify", "Check the chart's provenance file against `keyring`."),
	{Name: "keyring", Type: asset, Doc: "The public keys for `verify`.", Otherwise: "GnuPG's `pubring.gpg`"},
	flag("dependencyUpdate", "Fetch the sub-charts that `Chart.yaml` declares and `charts/` lacks. The chart's folder is not written to."),

	{Name: "name", Type: text, Doc: "The release's name. Changing it uninstalls the release and installs another.", Otherwise: "the resource's name when it was created"},
	{Name: "namespace", Type: text, Doc: "The release's namespace. Changing it uninstalls the release and installs another.", Otherwise: "the provider's namespace when the resource was created"},
	flag("createNamespace", "Create the namespace if it is missing. As with Helm, it stays after a destroy."),
	{
		Name: "kubeconfig", Type: text, Secret: true, Otherwise: "the provider's kubeconfig and context",
		Doc: "A kubeconfig for this chart alone, used with its current context. Use it for a cluster that the same stack creates: the chart is then checked offline while the cluster is unknown.",
	},

	{Name: "values", Type: mapOf(Type{Kind: Any}), Doc: "Values, merged over `valueYamlFiles`. Outputs, secrets and assets may appear at any depth."},
	{Name: "valueYamlFiles", Type: listOf(asset), Doc: "YAML or JSON values files, merged in order."},
	{Name: "postRenderer", Type: postRenderer, Doc: "A program that rewrites the rendered manifest."},
	{Name: "description", Type: text, Doc: "The description that `helm history` shows.", Otherwise: "the outcome, such as `Install complete`"},
	{Name: "labels", Type: mapOf(text), Doc: "Labels for the release's records, as with `helm install --labels`."},

	{Name: "timeout", Type: integer, Default: 300.0, Doc: "Seconds to allow for each hook and each wait."},
	flag("skipAwait", "Don't wait for objects to become ready. CRDs, hooks and deletions are still awaited."),
	flag("waitForJobs", "Also wait for the chart's Jobs to complete."),
	{Name: "readiness", Type: listOf(readinessRule), Doc: "Rules that add or skip a wait. One that names an object wins over one for its kind; otherwise the last wins."},
	flag("disableHooks", "Run no hooks."),
	flag("atomic", "Roll back a failed upgrade, and uninstall a failed first install. An adopted release is never uninstalled."),
	{Name: "maxHistory", Type: integer, Default: 10.0, Doc: "How many revisions to keep. 0 keeps all."},

	flag("skipCrds", "Leave out the chart's `crds/` folders."),
	{Name: "crdPolicy", Type: crdPolicy, Doc: "When CRDs are upgraded and deleted."},
	{
		Name: "expectedApis", Type: listOf(text),
		Doc: "APIs that something outside this provider's sight will bring, each as `group/version` or `group/version/Kind`. A preview assumes them, and an update waits for them.",
	},
	{Name: "expectedCrds", Type: listOf(asset), Doc: "Like `expectedApis`, as CRD files, so that a preview can also validate against them. They are not installed."},

	{Name: "ignoreDrift", Type: listOf(driftRule), Doc: "Objects or fields whose changes in the cluster `pulumi refresh` leaves alone."},
	flag("takeOwnership", "Adopt a release of this name, and objects of this chart, that something else made."),
	flag("allowDestructiveReplace", "Allow a change of `name` or `namespace` that deletes volume claims, Namespaces or custom resources."),
}

var repositoryOpts = object("RepositoryOpts", "A chart repository and its credentials.",
	Field{Name: "repo", Type: text, Doc: "The `https://`, `http://` or `oci://` address of the repository."},
	Field{Name: "username", Type: text, Doc: "The user to log in as.", Otherwise: "a login from Helm's or Docker's settings"},
	Field{Name: "password", Type: text, Secret: true, Doc: "The password or token."},
	Field{Name: "caFile", Type: asset, Doc: "PEM certificates to trust along with the system's."},
	Field{Name: "certFile", Type: asset, Doc: "A PEM client certificate."},
	Field{Name: "keyFile", Type: asset, Doc: "The client certificate's PEM key. Prefer a file asset, whose contents stay out of the state."},
)

var postRenderer = object("PostRenderer", "A program that reads a manifest and writes the one to use. It runs in previews too, without a shell.",
	Field{Name: "command", Type: text, Required: true, Doc: "The program's path, or its name on `PATH`."},
	Field{Name: "args", Type: listOf(text), Doc: "Its arguments."},
)

func selecting(more ...Field) []Field {
	return append([]Field{
		{Name: "kind", Type: text, Required: true, Doc: "The objects' kind, such as `Certificate`."},
		{Name: "group", Type: text, Doc: "The kind's API group; empty for the core group.", Otherwise: "any group"},
		{Name: "namespace", Type: text, Doc: "The objects' namespace.", Otherwise: "any namespace"},
		{Name: "name", Type: text, Doc: "One object's name.", Otherwise: "every object of the kind"},
	}, more...)
}

var readinessRule = object("ReadinessRule", "When objects count as ready. Set one of `condition`, `jsonPath` and `check`.", selecting(
	Field{Name: "condition", Type: text, Doc: "A status condition that must be present, current and true."},
	Field{Name: "jsonPath", Type: text, Doc: "A field that must be set, such as `.status.phase`."},
	Field{Name: "value", Type: text, Doc: "What the field or the condition's status must equal.", Otherwise: "any value for a field, `True` for a condition"},
	Field{Name: "check", Doc: "A general check.", Type: enum("ReadinessCheck", "A check that needs no field or condition named.",
		Choice{"kstatus", "Wait until kstatus calls the object current."},
		Choice{"none", "Don't wait."},
	)},
)...)

var driftRule = object("DriftRule", "Changes in the cluster that don't count as drift.", selecting(
	Field{
		Name: "paths", Type: listOf(text), Otherwise: "the whole object, its deletion included",
		Doc: "Fields as a drift report names them, such as `spec.replicas`, with all that is below them. `*` stands for any text.",
	},
)...)

var crdPolicy = object("CrdPolicy", "When CRDs are upgraded and deleted.",
	Field{Name: "upgrade", Default: "safe", Doc: "When `crds/` changes a CRD that exists.", Type: enum("CrdUpgrade", "When `crds/` changes a CRD that exists.",
		Choice{"safe", "Only if the same or an older version of this chart put it there."},
		Choice{"never", "Never, as in Helm."},
		Choice{"always", "Whoever put it there, unless another release templates it."},
	)},
	Field{Name: "delete", Default: "unused", Doc: "When a destroy or an upgrade deletes a CRD.", Type: enum("CrdDelete", "When a CRD is deleted, and its instances with it.",
		Choice{"unused", "A templated CRD that has no instances left. `crds/` is kept."},
		Choice{"never", "Never."},
		Choice{"always", "Even with instances, and on destroy those from this release's `crds/` too. Helm's `keep` policy still holds."},
	)},
)
