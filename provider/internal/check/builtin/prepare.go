package builtin

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// Prepare returns an object with what its kind's strategy fills in before validating admission, such as a generation or a
// Job's selector. stored is nil for a new one. Both must have their defaults, and may be changed.
func Prepare(o, stored Object) (prepared runtime.Object, err error) {
	version := o.GetObjectKind().GroupVersionKind().GroupVersion()
	_, err = judge(o, func(ctx context.Context, rules strategy, next Object) (_ Verdict, err error) {
		if stored == nil {
			rules.PrepareForCreate(ctx, next)
		} else {
			old, err := internal(stored)
			if err != nil {
				return Verdict{}, err
			}
			keepSystemFields(next, old)
			rules.PrepareForUpdate(ctx, next, old)
		}
		prepared, err = legacyscheme.Scheme.ConvertToVersion(next, version)
		return Verdict{}, err
	})
	return prepared, err
}
