package input

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/storage"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// validate finds what the types in the table don't rule out.
func validate(in *Inputs) (failures props.Failures) {
	d := &failures
	checkKubeconfig(d, in.raw)
	checkAPINames(d, "expectedApis", in.ExpectedAPIs)
	checkAPINames(d, "providesApis", in.ProvidesAPIs)
	checkHelmVersion(d, in.raw, in.Source.Helm)
	checkRecreate(d, in.Policy.Recreate)
	checkExports(d, in)
	checkNotInBoth(d, in.Checks.InBoth())
	if in.Literal && !slices.ContainsFunc([]string{"objects", "files", "kustomize"}, in.Has) {
		d.Add("objects", "set objects, files or kustomize")
	}
	if in.Waits.Timeout == 0 {
		d.Add("timeout", "timeout must be at least 1 second")
	}
	for i, rule := range in.Waits.Rules {
		if err := rule.Validate(); err != nil && !in.Unknown("readiness") {
			d.Add(fmt.Sprintf("readiness[%d]", i), "readiness[%d]: %v", i, err)
		}
	}
	checkLabels(d, in.Labels)
	return failures
}

// checkKubeconfig keeps an unset CI variable from sending charts to whichever cluster is current.
func checkKubeconfig(d *props.Failures, properties property.Map) {
	if HasEmptyKubeconfig(properties) {
		d.Add("kubeconfig", "kubeconfig is empty: leave it unset to use the default one")
	}
}

var apiName = regexp.MustCompile(`^([a-z0-9.-]+/)?v[a-z0-9]+(/[A-Z]\w*)?$`)

func checkAPINames(d *props.Failures, path string, names []string) {
	for _, name := range names {
		if !apiName.MatchString(name) {
			d.Add(path, "%s holds %q, which is neither group/version nor group/version/Kind", path, name)
		}
	}
}

func checkHelmVersion(d *props.Failures, properties property.Map, version engine.Version) {
	given := properties.Get(spec.HelmVersion)
	if !given.IsNull() && !given.IsComputed() && version != engine.Helm3 && version != engine.Helm4 {
		d.Add(spec.HelmVersion, "%s must be 3 or 4", spec.HelmVersion)
	}
}

func checkNotInBoth[Name ~string](d *props.Failures, names []Name) {
	for _, name := range names {
		d.Add("strictChecks", "%q is in both skipChecks and strictChecks: take it out of one", name)
	}
}

func checkRecreate(d *props.Failures, rules []object.Selector) {
	for _, rule := range rules {
		for _, kind := range plan.NeverRecreated {
			if rule.Kind == kind.Kind && (rule.Group == nil || *rule.Group == kind.Group) {
				d.Add("recreate", "a %s is never recreated, since that would lose what it holds: take it out of recreate", kind.Kind)
			}
		}
	}
}

func checkExports(d *props.Failures, in *Inputs) {
	for _, name := range slices.Sorted(maps.Keys(in.Exports)) {
		query := in.Exports[name]
		switch err := query.JSONPath.Validate(); {
		case props.At(in.raw, "exports", name).HasComputed():
		case query.Kind == "" || query.Name == "" || query.JSONPath == "":
			d.Add("exports", "exports.%s needs a kind, a name and a jsonPath", name)
		case err != nil:
			d.Add("exports", "exports.%s.jsonPath: %v", name, err)
		}
	}
}

func checkLabels(d *props.Failures, labels map[string]string) {
	for name, value := range labels {
		if storage.Reserved(name) {
			d.Add("labels", "the label %s is reserved for Helm or this provider", name)
		}
		for _, problem := range slices.Concat(validation.IsQualifiedName(name), validation.IsValidLabelValue(value)) {
			d.Add("labels", "the label %s is not valid: %s", name, problem)
		}
	}
}
