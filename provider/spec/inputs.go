package spec

import (
	"cmp"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
)

// KubernetesInput is where Check keeps what a Release takes from a provider of pulumi-kubernetes, for refresh and destroy.
const KubernetesInput = "kubernetesProvider"

// HelmVersion names an input and a setting.
const HelmVersion = "helmVersion"

// KubernetesSettings are those by which such a provider chooses its cluster.
type KubernetesSettings struct {
	Kubeconfig string `json:"kubeconfig"`
	Context    string `json:"context"`
	Cluster    string `json:"cluster"`
}

// Inputs are the inputs of a Chart, a Manifests or a Release. To add one, give it a field where it is used and a row in Fields.
type Inputs struct {
	// Literal says that they are those of a Manifests.
	Literal bool

	release.Settings
	Source     source.Spec
	Release    object.Release
	Kustomize  string
	Kubeconfig string
	Kubernetes *KubernetesSettings

	PostRenderer *render.PostRenderer
	SkipCRDs     bool
	Checks       validate.Lists
	ExpectedAPIs []string
	ProvidesAPIs []string
	// ProtectData is nil if the provider's setting applies.
	ProtectData *bool

	// These hold assets or free-form values, which are read only when they are needed: a destroy must work without them.
	InlineValues, ValueFiles, Objects, Files, Patches, ExpectedCRDs, ProvidesCRDs, Keyring, CA, Cert, Key property.Value
}

// Fields describes the inputs, and binds each to its place in in.
func (in *Inputs) Fields() []Field {
	if in.Literal {
		return append(in.manifestFields(), in.releaseFields()...)
	}
	return append(in.chartFields(), in.releaseFields()...)
}

func (in *Inputs) chartFields() []Field {
	return []Field{
		{
			Name: "chart", Into: &in.Source.Chart, Type: text, Required: true, Confidential: true, InPeer: true,
			Doc: "A folder, an archive, a URL, an `oci://` reference, `git+https://HOST/REPO@PATH?ref=REF` (also `git+ssh` and `git+file`), `repo/name` from Helm's settings, or a name in `repositoryOpts.repo`.",
		},
		{Name: "version", Into: &in.Source.Version, Type: text, InPeer: true, Doc: "An exact chart version, or a range such as `~1.6.0`.", Otherwise: "the newest release"},
		{Name: "repositoryOpts", Type: in.repositoryOpts(), Confidential: true, InPeer: true, Doc: "The repository that holds the chart, and how to log in to it."},
		flag("devel", &in.Source.Devel, "Let the newest version be a pre-release.").inPeer(),
		flag("plainHttp", &in.Source.PlainHTTP, "Talk to an OCI registry without TLS."),
		flag("verify", &in.Source.Verify, "Check the chart's provenance file against `keyring`."),
		{Name: "keyring", Into: &in.Keyring, Type: asset, Doc: "The public keys for `verify`: binary, armoured or a GnuPG keybox.", Otherwise: "GnuPG's `pubring.gpg`, or else its `pubring.kbx`"},
		flag("dependencyUpdate", &in.Source.DependencyUpdate, "Fetch the sub-charts that `Chart.yaml` declares and `charts/` lacks in that version, at every depth. The chart's folder is not written to.").inPeer(),
		{
			Name: HelmVersion, Into: &in.Source.Helm, Type: integer, Revises: func() any { return onlyIf(in.Source.Helm == engine.Helm4, engine.Helm4) },
			Doc: "The Helm whose engine reads and renders the chart: 3 or 4.", Otherwise: "the provider's `helmVersion`",
		},

		{
			Name: "values", Into: &in.InlineValues, Type: mapOf(Type{Kind: Any}), Confidential: true, InPeer: true,
			Doc: "Values, merged over `valueYamlFiles`. Outputs, secrets and assets may appear at any depth.",
		},
		{Name: "valueYamlFiles", Into: &in.ValueFiles, Type: listOf(asset), Confidential: true, InPeer: true, Doc: "YAML or JSON values files, merged in order."},
		flag("skipCrds", &in.SkipCRDs, "Leave out the chart's `crds/` folders.").inPeer().revising(func() any { return onlyIf(in.SkipCRDs, true) }),
	}
}

func (in *Inputs) manifestFields() []Field {
	return []Field{
		{
			Name: "objects", Into: &in.Objects, Type: listOf(mapOf(Type{Kind: Any})), Confidential: true, Shown: true,
			Doc: "Kubernetes objects. Outputs, secrets and assets may appear at any depth. The data of a Secret is always secret.",
		},
		{Name: "files", Into: &in.Files, Type: listOf(asset), Confidential: true, Doc: "YAML or JSON files of objects."},
		{Name: "kustomize", Into: &in.Kustomize, Type: text, Confidential: true, Doc: "A local folder with a kustomization."},
	}
}

func (in *Inputs) releaseFields() []Field {
	return []Field{
		{
			Name: "name", Into: &in.Release.Name, Type: text, Shown: true, InPeer: true,
			Doc: "The release's name. Changing it uninstalls the release and installs another.", Otherwise: "the resource's name when it was created",
		},
		{
			Name: "namespace", Into: &in.Release.Namespace, Type: text, Shown: true, InPeer: true,
			Doc: "The release's namespace. Changing it uninstalls the release and installs another.", Otherwise: "the provider's namespace when the resource was created",
		},
		flag("createNamespace", &in.Policy.CreateNamespace, "Create the namespace if it is missing. As with Helm, it stays after a destroy.").inPeer(),
		{
			Name: "kubeconfig", Into: &in.Kubeconfig, Type: text, Secret: true, Confidential: true, Shown: true, Attempted: true,
			Doc:       "A kubeconfig for this chart alone, used with its current context. Use it for a cluster that the same stack creates: the chart is then checked offline while the cluster is unknown.",
			Otherwise: "the provider's kubeconfig, or else that of a `kubernetes.Provider` among the resource's providers",
		},
		{Name: KubernetesInput, Into: &in.Kubernetes, Type: kubernetesSettings, Internal: true, Confidential: true, Shown: true, Attempted: true},

		{
			Name: "patches", Into: &in.Patches, Type: listOf(patch), Confidential: true, Shown: true,
			Doc: "Edits of the rendered objects and hooks, applied in order and before `postRenderer`. One that matches nothing is an error.",
		},
		{Name: "postRenderer", Into: &in.PostRenderer, Type: postRenderer, Revises: in.postRendering, Doc: "A program that rewrites the rendered manifest."},
		{
			Name: "description", Into: &in.Description, Type: text, Revises: func() any { return onlyIf(in.Description != "", in.Description) },
			Doc: "The description that `helm history` shows.", Otherwise: "the outcome, such as `Install complete`",
		},
		{
			Name: "labels", Into: &in.Labels, Type: mapOf(text), Revises: func() any { return onlyIf(len(in.Labels) > 0, in.Labels) },
			Doc: "Labels for the release's records, as with `helm install --labels`.",
		},

		{Name: "timeout", Into: &in.Waits.Timeout, Type: integer, Default: 300.0, Attempted: true, Doc: "Seconds to allow for each hook and each wait, and for each run of the templates or the post-renderer, which get at least 10."},
		flag("skipAwait", &in.Waits.SkipAwait, "Don't wait for objects to become ready. CRDs, hooks and deletions are still awaited."),
		flag("waitForJobs", &in.Waits.WaitForJobs, "Also wait for the chart's Jobs to complete."),
		{
			Name: "readiness", Into: &in.Waits.Rules, Type: listOf(readinessRule),
			Doc: "Rules that add or skip a wait. One that names an object wins over one for its kind; otherwise the last wins.",
		},
		flag("disableHooks", &in.Policy.DisableHooks, "Run no hooks, but for those that `runTests` asks for.").attempted(),
		flag("runTests", &in.Policy.RunTests, "Run the test hooks after each new revision. A test that fails makes the revision fail."),
		{
			Name: "recreate", Into: &in.Policy.Recreate, Type: listOf(recreateRule),
			Doc: "Kinds or objects that may be deleted and made again when an immutable field changes. Never a volume claim, a volume, a Namespace or a CRD.",
		},
		{
			Name: "skipChecks", Into: &in.Checks.Skip, Type: listOf(check), Attempted: true,
			Doc: "Checks whose errors are only warnings and whose warnings are left out, besides the provider's. It also exempts a check or a kind of risk from the provider's `strictChecks`. Each finding ends with the name of its check.",
		},
		{
			Name: "strictChecks", Into: &in.Checks.Strict, Type: listOf(check), Attempted: true,
			Doc: "Checks and kinds of risk whose warnings fail the preview and the update, besides the provider's.",
		},
		{Name: "exports", Into: &in.Exports, Type: mapOf(exportQuery), Doc: "Live fields for the output `exported`, by name. An update waits until each has a value."},
		flag("atomic", &in.Policy.Atomic, "Roll back a failed upgrade, and uninstall a failed first install. An adopted release is never uninstalled."),
		{Name: "maxHistory", Into: &in.MaxHistory, Type: integer, Default: 10.0, Doc: "How many revisions to keep. 0 keeps all."},

		{
			Name: "crdPolicy", Into: &in.Policy.CRDs, Type: crdPolicy, Attempted: true, Doc: "When CRDs are upgraded and deleted.",
			Revises: func() any { return onlyIf(cmp.Or(in.Policy.CRDs.Upgrade, "safe") != "safe", in.Policy.CRDs.Upgrade) },
		},
		{
			Name: "expectedApis", Into: &in.ExpectedAPIs, Type: listOf(text),
			Doc: "APIs that something outside this provider's sight will bring, each as `group/version` or `group/version/Kind`. A preview assumes them, and an update waits for them.",
		},
		{
			Name: "expectedCrds", Into: &in.ExpectedCRDs, Type: listOf(asset), Confidential: true,
			Doc: "Like `expectedApis`, as CRD files, so that a preview can also validate against them. They are not installed.",
		},
		{
			Name: "providesApis", Into: &in.ProvidesAPIs, Type: listOf(text),
			Doc: "APIs that this release brings by means that can't be seen, such as its operator. Its dependents' previews assume them, and their updates wait for those that they need.",
		},
		{
			Name: "providesCrds", Into: &in.ProvidesCRDs, Type: listOf(asset), Confidential: true,
			Doc: "Like `providesApis`, as CRD files, so that dependents can also validate against them. They are not installed.",
		},

		{Name: "ignoreDrift", Into: &in.Policy.IgnoreDrift, Type: listOf(driftRule), Doc: "Objects or fields whose changes in the cluster are no drift, and which upgrades leave alone."},
		flag("takeOwnership", &in.Policy.TakeOwnership, "Adopt a release of this name, and objects of this chart, that something else made."),
		{
			Name: "protectData", Into: &in.ProtectData, Type: boolean, Attempted: true, Otherwise: "the provider's `protectData`",
			Doc: "`true` also refuses a destroy that would delete this release's data. `false` lets any command delete it.",
		},
	}
}

func (in *Inputs) postRendering() any {
	if in.PostRenderer == nil {
		return nil
	}
	return append([]string{in.PostRenderer.Command}, in.PostRenderer.Args...)
}

func (in *Inputs) repositoryOpts() Type {
	return objectOf("RepositoryOpts", "A chart repository and its credentials.",
		Field{Name: "repo", Into: &in.Source.Repo, Type: text, Doc: "The address of the repository: `https://`, `http://`, `oci://`, a folder in git as for `chart`, or a scheme that a Helm plugin serves."},
		Field{Name: "username", Into: &in.Source.Username, Type: text, Doc: "The user to log in as.", Otherwise: "a login from Helm's or Docker's settings"},
		Field{Name: "password", Into: &in.Source.Password, Type: text, Secret: true, Doc: "The password or token."},
		Field{Name: "caFile", Into: &in.CA, Type: asset, Doc: "PEM certificates to trust along with the system's."},
		Field{Name: "certFile", Into: &in.Cert, Type: asset, Doc: "A PEM client certificate."},
		Field{Name: "keyFile", Into: &in.Key, Type: asset, Doc: "The client certificate's PEM key. Prefer a file asset, whose contents stay out of the state."},
	)
}
