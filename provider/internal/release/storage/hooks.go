package storage

import (
	"errors"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// parseHooks parses a record's hooks, but for those that BrokenHooks lists.
func parseHooks(record *Content) ([]object.Hook, error) {
	var hooks []object.Hook
	for i, stored := range record.Hooks {
		objects, err := parseHook(stored)
		if err != nil && !errors.Is(err, object.ErrNoKind) {
			return nil, err
		}
		for _, o := range objects {
			if prefix := o.GetGenerateName(); o.GetName() == "" && prefix != "" {
				// A name that a second attempt can find again, cut as the API server cuts it.
				o.SetName(prefix[:min(len(prefix), longestPrefix)] + object.Digest(record.Name, record.Version, i)[:5])
			}
			hooks = append(hooks, object.Hook{
				Object: o, Index: i, Weight: stored.Weight,
				Events: texts(stored.Events), DeletePolicies: texts(stored.DeletePolicies), LogPolicies: texts(stored.OutputLogPolicies),
			})
		}
	}
	return hooks, nil
}

const longestPrefix = 58

// BrokenHook is a hook whose document is no object. Helm finds that out only when it runs the hook.
type BrokenHook struct {
	Events []string
	Fault  error
}

// BrokenHooks lists the hooks that Hooks leaves out.
func (r *Record) BrokenHooks() (broken []BrokenHook) {
	for _, stored := range r.Helm.Hooks {
		if _, err := parseHook(stored); err != nil {
			broken = append(broken, BrokenHook{Events: texts(stored.Events), Fault: err})
		}
	}
	return broken
}

func parseHook(stored *helmrelease.Hook) ([]object.Object, error) {
	return object.Parse([]object.Document{{Source: stored.Path, Text: strings.TrimSuffix(stored.Manifest, "\n")}})
}

func texts[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = string(value)
	}
	return out
}
