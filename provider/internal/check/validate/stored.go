package validate

import "github.com/helmchain/pulumi-helmchain/provider/internal/object"

// Stored returns what the API server keeps of an object of a built-in kind, with its defaults. It is nil for another kind.
func Stored(o object.Object) map[string]any {
	switch {
	case o.Kind() == object.CRD:
		// Charts have fields of older versions of this kind, which the server drops.
		return normalCRD(o)
	case object.BuiltIn(o.Kind().Group) && o.Kind() != object.APIService:
		return Normalized(o).Object
	}
	return nil
}
