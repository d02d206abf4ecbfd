package model

import (
	"fmt"
	"regexp"
	"strconv"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
)

// vendorSuffix is what follows the numbers in v1.34.3-eks-1a2b3c4 or v1.34.3+k3s1.
var vendorSuffix = regexp.MustCompile(`[-+][0-9A-Za-z.+-]+$`)

// reportedVersion is what an API server of some version says about itself, which is all that Helm tells a chart.
// The suffix stays, although `helm template --kube-version` may drop it, since it decides about ranges such as >=1.25.0.
func reportedVersion(text string) (info version.Info, minor int, err error) {
	parsed, err := utilversion.ParseGeneric(text)
	if err != nil {
		return info, 0, fmt.Errorf("%q is not a Kubernetes version such as 1.34.2", text)
	}
	minor = int(parsed.Minor())
	return version.Info{
		Major: strconv.Itoa(int(parsed.Major())), Minor: strconv.Itoa(minor),
		GitVersion: fmt.Sprintf("v%d.%d.%d%s", parsed.Major(), minor, parsed.Patch(), vendorSuffix.FindString(text)),
	}, minor, nil
}
