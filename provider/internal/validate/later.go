package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// laterRule picks errors that the oldest supported server doesn't give: it has no such rule, or drops the field.
type laterRule struct {
	// since is the first minor version that is known to have the rule.
	since int
	// kind is empty for any. path is a run of field names, anywhere in the error's path.
	kind, path string
	// only, if set, narrows the errors further.
	only func(*field.Error) bool
}

func (r laterRule) covers(kind, path string, err *field.Error) bool {
	return (r.kind == "" || r.kind == kind) && (r.path == "" || strings.Contains(path, "."+r.path+".")) && (r.only == nil || r.only(err))
}

var laterRules = []laterRule{}
