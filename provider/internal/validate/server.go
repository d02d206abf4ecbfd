package validate

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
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

var indexes = regexp.MustCompile(`\[[^\]]*\]`)

// doubt says why the server may accept what our rules refuse, or is empty.
func (s Server) doubt(kind schema.GroupVersionKind, err *field.Error) string {
	if strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta") {
		return "the feature gates that serve " + kind.Version + " allow it"
	}
	path := "." + indexes.ReplaceAllString(err.Field, "") + "."
	for _, rule := range laterRules {
		if s.Minor > 0 && s.Minor < rule.since && rule.covers(kind.Kind, path, err) {
			return fmt.Sprintf("Kubernetes 1.%d lacks this rule, which is certain from 1.%d", s.Minor, rule.since)
		}
	}
	return ""
}
