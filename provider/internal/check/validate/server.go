package validate

import (
	"fmt"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"
)

// Server is the API server whose verdict is wanted. The zero value has the version of our rules.
type Server struct {
	// Minor is the 34 of Kubernetes 1.34.
	Minor int
}

// ServerOf reads a server's version.
func ServerOf(info apiversion.Info) Server {
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil {
		return Server{}
	}
	return Server{Minor: int(parsed.Minor())}
}

// unlessOlder makes warnings of the errors that this server may not share.
func (s Server) unlessOlder(version string, faults []Fault) []Fault {
	if strings.Contains(version, "alpha") || strings.Contains(version, "beta") {
		for i, f := range faults {
			faults[i] = f.Unless("the feature gates that serve " + version + " allow it")
		}
		return faults
	}
	// A volume that is invalid can't be mounted, so the mount's fault is no more certain than the volume's.
	ofVolumes := 0
	for _, f := range faults {
		if !f.Warning && hasRun(f.Path, "volumes") {
			ofVolumes = max(ofVolumes, certainSince(f))
		}
	}
	for i, f := range faults {
		since := certainSince(f)
		if hasRun(f.Path, "volumes") || f.Missing && hasRun(f.Path, "volumeMounts.name") {
			since = max(since, ofVolumes)
		}
		if s.Minor > 0 && s.Minor < since {
			faults[i] = f.Unless(fmt.Sprintf("Kubernetes 1.%d lacks this rule, which is certain from 1.%d", s.Minor, since))
		}
	}
	return faults
}
