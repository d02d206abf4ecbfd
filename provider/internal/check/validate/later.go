package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
)

// The tables here come from the differential test, run on each control plane that the project tests. So a version is the
// first of those to have a rule, unless the source of Kubernetes dates it more closely.

// laterFields holds the fields that older servers drop, and so have no rule for, by the version from which they are kept.
// Each is a run of field names, anywhere in a path.
var laterFields = map[int][]string{
	34: {
		"volumeAttributesClassName", "resourceClaims", "resources.claims", "resizePolicy", "procMount", "appArmorProfile", "supplementalGroupsPolicy",
		"seLinuxChangePolicy", "template.spec.resources", "hostUsers", "recursiveReadOnly", "trafficDistribution", "successPolicy", "managedBy", "forNodes",
	},
	37: {
		"volumes.image", "restartPolicyRules", "hostnameOverride", "clusterTrustBundle", "podCertificate", "healthStatus", "tolerance",
		"nodeAllocatableUpdatePeriodSeconds", "serviceAccountTokenInSecrets", "extendedResourceName", "exactly.capacity",
	},
}

// laterRule picks errors about an old field that older servers don't give, or for one kind about a field that they drop.
type laterRule struct {
	since int
	// kind is empty for any, and path as in laterFields.
	kind, path string
	// isField says that the field is dropped.
	isField bool
	// value, if set, narrows it to some values.
	value func(string) bool
}

var laterRules = []laterRule{
	{since: 34, kind: "Pod", path: "spec.resources", isField: true},
	{since: 37, kind: "StatefulSet", path: "maxUnavailable", isField: true},
	{since: 34, kind: "StatefulSet", path: "template.spec"},
	{since: 34, kind: "StatefulSet", path: "volumeClaimTemplates"},
	{since: 34, kind: "StatefulSet", path: "serviceName"},
	{since: 34, kind: "HorizontalPodAutoscaler", path: "apiVersion"},
	{since: 34, path: "nodeSelectorTerms.matchExpressions.values", value: func(value string) bool { return value != "" }},
	{since: 34, path: "volumeDevices"},
	{since: 37, path: "containers.restartPolicy", isField: true},
	{since: 37, path: "initContainers.restartPolicy"},
	{since: 36, value: isSloppyAddress},
}

// isSloppyAddress reports an IP address or a range that only the lax parser of older servers takes, such as 10.0.0.1/8.
func isSloppyAddress(value string) bool {
	ip := func(strict bool) bool { return len(validation.IsValidIPForLegacyField(nil, value, strict, nil)) == 0 }
	cidr := func(strict bool) bool { return len(validation.IsValidCIDRForLegacyField(nil, value, strict, nil)) == 0 }
	return ip(false) && !ip(true) || cidr(false) && !cidr(true)
}

func hasRun(path, run string) bool {
	return run == "" || strings.Contains("."+tree.WithoutLabels(path)+".", "."+run+".")
}

// certainSince returns the version from which a server is known to have a fault's rule, or 0 if all have it.
func certainSince(f Fault) (since int) {
	paths := f.Causes
	if len(paths) == 0 {
		paths = []string{f.Path}
	}
	// An update is refused as soon as one of its changes is.
	var versions []int
	for _, path := range paths {
		versions = append(versions, certainAt(f, path))
	}
	return slices.Min(versions)
}

func certainAt(f Fault, path string) (since int) {
	for version, fields := range laterFields {
		if slices.ContainsFunc(fields, func(run string) bool { return hasRun(path, run) }) {
			since = max(since, version)
		}
	}
	for _, rule := range laterRules {
		applies := (rule.kind == "" || rule.kind == f.Object.Kind) && (rule.isField || f.Check != Immutable)
		if applies && hasRun(path, rule.path) && (rule.value == nil || rule.value(f.Value)) {
			since = max(since, rule.since)
		}
	}
	return since
}
