package spec

// The types of the inputs that have parts of their own.

var postRenderer = objectOf("PostRenderer", "A program that reads a manifest and writes the one to use. It runs in every preview and update, without a shell, and a change in what it does is an update.",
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

var readinessRule = objectOf("ReadinessRule", "When objects count as ready. Set one of `condition`, `jsonPath` and `check`.", selecting(
	Field{Name: "condition", Type: text, Doc: "A status condition that must be present, current and true."},
	Field{Name: "jsonPath", Type: text, Doc: "A field that must be set, such as `.status.phase`."},
	Field{Name: "value", Type: text, Doc: "What the field or the condition's status must equal.", Otherwise: "any value for a field, `True` for a condition"},
	Field{Name: "check", Doc: "A general check.", Type: enum("ReadinessCheck", "A check that needs no field or condition named.",
		Choice{"kstatus", "Wait until kstatus calls the object current."},
		Choice{"none", "Don't wait."},
	)},
)...)

var driftRule = objectOf("DriftRule", "Changes in the cluster that don't count as drift.", selecting(
	Field{
		Name: "paths", Type: listOf(text), Otherwise: "the whole object, its deletion included",
		Doc: "Fields as a drift report names them, such as `spec.replicas`, with all that is below them. `*` stands for any text.",
	},
)...)

var crdPolicy = objectOf("CrdPolicy", "When CRDs are upgraded and deleted.",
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

var recreateRule = objectOf("RecreateRule", "Objects that may be deleted and made again.", selecting()...)

var exportQuery = objectOf("Export", "A field of a live object. The object need not be the release's own.",
	Field{Name: "kind", Type: text, Required: true, Doc: "The object's kind."},
	Field{Name: "name", Type: text, Required: true, Doc: "The object's name."},
	Field{Name: "jsonPath", Type: text, Required: true, Doc: "The field, as for kubectl, such as `.data.password`. A Secret's data is decoded."},
	Field{Name: "group", Type: text, Doc: "The kind's API group; empty for the core group.", Otherwise: "the built-in or only group with that kind"},
	Field{Name: "namespace", Type: text, Doc: "The object's namespace.", Otherwise: "the release's"},
)

var patch = objectOf("Patch", "An edit of rendered objects and hooks, as in Kustomize's `patches`.",
	Field{Name: "patch", Type: Type{Kind: Any}, Required: true, Doc: "A strategic merge patch or a JSON patch: as YAML or JSON text, as an asset, or as a map or a list."},
	Field{Name: "target", Type: patchTarget, Doc: "The objects to patch.", Otherwise: "the object that a strategic merge patch names"},
)

var patchTarget = objectOf("PatchTarget", "The objects that meet all of these. Each but the selectors is a regular expression for the whole text.",
	Field{Name: "group", Type: text, Doc: "The API group.", Otherwise: "any"},
	Field{Name: "version", Type: text, Doc: "The API version, without its group.", Otherwise: "any"},
	Field{Name: "kind", Type: text, Doc: "The kind.", Otherwise: "any"},
	Field{Name: "name", Type: text, Doc: "The name.", Otherwise: "any"},
	Field{Name: "namespace", Type: text, Doc: "The namespace that the object goes to.", Otherwise: "any"},
	Field{Name: "labelSelector", Type: text, Doc: "A selector for labels, such as `app=web,tier!=db`."},
	Field{Name: "annotationSelector", Type: text, Doc: "The same for annotations."},
)

var kubernetesSettings = objectOf("KubernetesSettings", "", Field{Name: "kubeconfig", Type: text}, Field{Name: "context", Type: text}, Field{Name: "cluster", Type: text})
