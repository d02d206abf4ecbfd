package program

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// Helm's limit, which leaves room for suffixes within Kubernetes' 63 characters.
const longestReleaseName = 53

// settleName fills in the release's name and namespace. A default sticks to the one in the state.
func settleName(run *Run, res *resource, in *input.Inputs) props.Failures {
	var held object.Release
	if res.stored.inputs != nil {
		held = res.stored.inputs.Release
	} else if res.stored.state != nil {
		held = res.stored.state.Status.Release()
	}
	connection := connectionOf(run, res, in)
	if in.Release.Name == "" && !in.Unknown("name") {
		in.Set("name", cmp.Or(held.Name, res.urn.Name()))
	}
	if in.Release.Namespace == "" && !in.Unknown("namespace") {
		namespace, unknown := defaultNamespace(res.chart.Kubernetes, in, run.Config)
		switch namespace = cmp.Or(held.Namespace, namespace); {
		case namespace != "":
			in.Set("namespace", namespace)
		case unknown:
			in.Set("namespace", props.Unknown)
		default:
			in.Set("namespace", namespaceOf(connection))
		}
	}

	failures := validateName(in)
	if !in.UnknownRelease() {
		if holder := run.holders.Get(heldRelease{connection.Key, in.Release}, func() urn.URN { return res.urn }); holder != res.urn {
			failures.Add("name", "release %s is also the release of %s: give one of them another `name`", in.Release, holder)
		}
	}
	return failures
}

func namespaceOf(connection *kube.Connection) string {
	if target, err := connection.Target(); err == nil {
		return target.Namespace
	}
	return "default"
}

func validateName(in *input.Inputs) (failures props.Failures) {
	name, namespace := in.Release.Name, in.Release.Namespace
	isValid := len(name) <= longestReleaseName && len(validation.IsDNS1123Subdomain(name)) == 0
	if !isValid && !in.Unknown("name") {
		failures.Add("name", "%q can't name a Helm release: set `name` to at most %d lowercase letters, digits, '-' and '.'", name, longestReleaseName)
	}
	if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 && !in.Unknown("namespace") {
		failures.Add("namespace", "%q can't name a namespace: %s", namespace, strings.Join(problems, "; "))
	}
	return failures
}

// hasNameOf reports inputs that ask for the release in a state. An unknown name is most likely the same as before.
func hasNameOf(in *input.Inputs, state *release.State) bool {
	return in.UnknownRelease() || in.Release == state.Status.Release()
}
