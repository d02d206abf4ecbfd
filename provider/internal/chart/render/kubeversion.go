package render

import (
	"errors"
	"fmt"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
)

// ErrKubeVersion marks a chart that doesn't support the cluster's version, whatever its values.
var ErrKubeVersion = errors.New("the chart requires kubeVersion")

// requireKubeVersion holds the version that a cluster reports to a chart's range, as `helm install` does.
func requireKubeVersion(helm engine.Engine, wanted, running string) error {
	if wanted == "" || helm.Supports(wanted, running) {
		return nil
	}
	err := fmt.Errorf("%w %s, and the cluster runs %s", ErrKubeVersion, wanted, running)
	if numbers, suffix, _ := strings.Cut(running, "-"); helm.Supports(wanted, numbers) {
		return fmt.Errorf("%w. Helm refuses this too, since -%s counts as a prerelease, which only a range such as >=1.25.0-0 admits: "+
			"use a version or a copy of the chart whose Chart.yaml has that -0", err, suffix)
	}
	return err
}
