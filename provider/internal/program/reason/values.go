package reason

import (
	"bytes"
	"encoding/json"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
)

func ofValues(u Update) []Reason {
	changed := func(text string) []Reason { return []Reason{Because(text, input.ValueInputs...)} }
	all, _ := u.Now.Values()
	if all.HasUnknowns() {
		return changed("some values are not known yet")
	}
	now, err := input.Decisive(u.Now)
	if err != nil {
		return changed("the values can't be read")
	}
	if paths := values.Changed(exactly(u.State.Inputs.Values), exactly(now.Values)); len(paths) > 0 {
		return changed(u.Now.Either("values", "objects") + " changed: " + log.Some(withoutSecretKeys(u, all, paths), 10))
	}
	if !u.State.Imported && !u.State.Conceals(all) {
		return changed("a value became secret")
	}
	return nil
}

// exactly decodes values that we encoded, keeping the digits of large numbers.
func exactly(encoded json.RawMessage) (decoded map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	return decoded
}

// withoutSecretKeys cuts the paths of changed values short where they lead into a map that is secret, or was.
func withoutSecretKeys(u Update, all draft.Values, paths []string) []string {
	was, hadSecretKeys := u.Before.PublicValues()
	now, hasSecretKeys := u.Now.PublicValues()
	if !hadSecretKeys && !hasSecretKeys {
		return paths
	}
	public := append([]map[string]any{was, now}, all.Public...)
	if !hasSecretKeys {
		public = append(public, all.Layers...)
	}
	if u.Chart != nil {
		public = append(public, u.Chart.Root.Values)
	}
	return values.Public(paths, public...)
}
