package spec

import "github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"

var check = enum("Check", "A check that a preview and an update make before anything is written.",
	choice(validate.APIs, "The cluster will serve each object's kind."),
	choice(validate.Validation, "Each object passes the API server's rules, or its CRD's."),
	choice(validate.Immutable, "No update changes a field that can't change."),
	choice(validate.Repeats, "No object is defined twice, and no node port is used twice."),
	choice(validate.PodSecurity, "Each pod meets its namespace's Pod Security level."),
	choice(validate.AdmissionPolicy, "No ValidatingAdmissionPolicy or MutatingAdmissionPolicy refuses a write."),
	choice(validate.LimitRange, "Each pod and volume claim is within its namespace's LimitRanges."),
	choice(validate.Quota, "Each object can fit its namespace's ResourceQuotas."),
	choice(validate.References, "What the objects need exists: their namespaces, accounts, configuration, claims and classes."),
	choice(validate.Rights, "The credentials may do all that the change needs."),
	choice(validate.ServerDryRun, "The API server accepts a dry run of each write."),
	choice(validate.Patches, "Each patch matches an object."),
	choice(validate.Dependencies, "The chart depends on each Chart whose APIs it uses."),
	choice(validate.ValuesSchema, "The values fit the chart's `values.schema.json`."),
)

func choice(check validate.Check, doc string) Choice { return Choice{string(check), doc} }
