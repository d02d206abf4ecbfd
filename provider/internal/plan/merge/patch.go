package merge

import "github.com/helmchain/pulumi-helmchain/internal/tree"

// Patch returns the JSON merge patch that turns live into merged. It is empty if they are the same.
// The libraries for this take JSON text, and parsing a large CRD twice costs more than the request.
func Patch(live, merged map[string]any) map[string]any {
	patch := map[string]any{}
	for name := range live {
		if _, stays := merged[name]; !stays {
			patch[name] = nil
		}
	}
	for name, value := range merged {
		was, wasMap := live[name].(map[string]any)
		is, isMap := value.(map[string]any)
		if wasMap && isMap {
			if inner := Patch(was, is); len(inner) > 0 {
				patch[name] = inner
			}
		} else if !tree.Equal(live[name], value) {
			patch[name] = value
		}
	}
	return patch
}
