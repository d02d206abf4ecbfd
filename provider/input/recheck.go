package input

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Recheck is the provider's setting of that name.
type Recheck struct {
	On bool
	// KubeVersion is empty for the cluster's own.
	KubeVersion string
}

var (
	kubeVersion = regexp.MustCompile(`^1\.\d{2,3}(\.\d{1,4}([-+][0-9A-Za-z.+-]+)?)?$`)
	// YAML and JSON read 1.30 as the number 1.3, and nobody means the Kubernetes of 2016.
	lostZero = regexp.MustCompile(`^1\.[1-9]$`)
)

// ParseRecheck reads true, false or a version. An empty text is false.
func ParseRecheck(text string) (Recheck, error) {
	text = strings.TrimSpace(text)
	if on, err := strconv.ParseBool(text); err == nil || text == "" {
		return Recheck{On: on}, nil
	}
	version := strings.TrimPrefix(text, "v")
	if lostZero.MatchString(version) {
		version += "0"
	}
	if !kubeVersion.MatchString(version) {
		return Recheck{}, errors.New("must be true, false, or a version of Kubernetes such as 1.36 or v1.36.2")
	}
	return Recheck{On: true, KubeVersion: version}, nil
}
