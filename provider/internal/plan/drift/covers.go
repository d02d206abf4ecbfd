package drift

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

// Covers reports whether live has all that wanted sets, in whatever form the server keeps it.
func Covers(wanted, live any) bool {
	switch want := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		have, _ := live.(map[string]any)
		for name, value := range want {
			if !IsPlaceholder(name, value) && !Covers(value, have[name]) {
				return false
			}
		}
		return true
	case []any:
		have, _ := live.([]any)
		return slices.EqualFunc(want, have, Covers)
	}
	if live == nil {
		return empty(wanted)
	}
	return wanted == live || sameQuantity(wanted, live)
}

// IsPlaceholder reports a field's value that says nothing, and so leaves the field for someone else to fill in.
func IsPlaceholder(name string, value any) bool {
	switch v := value.(type) {
	case map[string]any, []any:
		return empty(v)
	case string:
		if name != "caBundle" {
			return v == ""
		}
		// Old API servers required a bundle, so charts put a newline there.
		bundle, err := base64.StdEncoding.DecodeString(v)
		return err == nil && len(bytes.TrimSpace(bundle)) == 0
	}
	return false
}

// IsOnePiece reports a live list or label selector that the API server takes for a single value. To add to one is to change
// it, and an empty one is a statement: a NetworkPolicy's `ingress: []` admits nothing, and its `podSelector: {}` covers all pods.
func IsOnePiece(live any, by managed.Owners) bool {
	_, isList := live.([]any)
	fields, _ := live.(map[string]any)
	_, hasLabels := fields["matchLabels"].(map[string]any)
	_, hasExpressions := fields["matchExpressions"].([]any)
	return (isList || hasLabels || hasExpressions) && by.IsAtomic()
}

func sameQuantity(wanted, live any) bool {
	want, err := resource.ParseQuantity(fmt.Sprint(wanted))
	return err == nil && want.String() == fmt.Sprint(live)
}

// empty reports a value that the server leaves out.
func empty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map, reflect.Slice:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}
