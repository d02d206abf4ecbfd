// Package engines picks the engine of a version of Helm.
package engines

import (
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/helm3"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/helm4"
)

// Of returns the engine of a version. Helm 3's is the default.
func Of(version engine.Version) engine.Engine {
	if version == engine.Helm4 {
		return helm4.Engine{}
	}
	return helm3.Engine{}
}
