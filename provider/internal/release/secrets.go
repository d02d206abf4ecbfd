package release

import (
	"context"
	"maps"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Conceals reports whether the state was made knowing of all the secrets among values.
func (s State) Conceals(values draft.Values) bool {
	secrets, found := values.Secrets()
	isNew := func(secret string) bool { return !slices.Contains(s.Secrets, secret) }
	return (s.SecretNotes || !found) && !slices.ContainsFunc(secrets, isNew)
}

// Hide keeps the state's secrets out of ctx's messages.
func (s State) Hide(ctx context.Context) {
	log.Secrets(ctx).Add(s.Secrets...)
	log.Secrets(ctx).AddWords(s.SecretWords...)
}

// InheritSecrets adds the secrets of a revision that is still in effect.
func (s *State) InheritSecrets(earlier State) {
	s.Secrets = union(s.Secrets, earlier.Secrets)
	s.SecretWords = union(s.SecretWords, earlier.SecretWords)
	masked := diff.Fields{}
	maps.Copy(masked, s.Masked)
	for id, paths := range earlier.Masked {
		masked[id] = union(masked[id], paths)
	}
	s.Masked = masked
}

// keepSpared adds the earlier secret fields that ignoreDrift may leave in the cluster.
func (s *State) keepSpared(earlier State, rules drift.Rules) {
	spared := diff.Fields{}
	for id, paths := range earlier.Masked {
		for _, path := range paths {
			if rules.Exempt(object.ParseID(id), path) || id == diff.Everything && len(rules) > 0 {
				spared[id] = append(spared[id], path)
			}
		}
	}
	if len(spared) > 0 {
		s.InheritSecrets(State{Masked: spared})
	}
}
