package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"go.yaml.in/yaml/v2"
)

var errNotIndex = errors.New("its index.yaml is not a chart repository's index: check the repository's address")

// index is what we keep of a repository's index.yaml, which may be tens of megabytes.
type index struct {
	APIVersion string               `json:"apiVersion" yaml:"apiVersion"`
	Entries    map[string][]release `json:"entries"    yaml:"entries"`
}

// parseIndex also reads what `helm repo index --json` writes, whose escapes are not all YAML's.
func parseIndex(text []byte) (parsed index, _ error) {
	unmarshal := yaml.Unmarshal
	isJSON := json.Valid(text)
	if isJSON {
		unmarshal = json.Unmarshal
	}
	// An entry of the wrong shape spoils no other.
	err := unmarshal(text, &parsed)
	if parsed.APIVersion != "" || len(parsed.Entries) > 0 {
		return parsed, nil
	}
	var wrongShape *yaml.TypeError
	if isWellFormed := isJSON || err == nil || errors.As(err, &wrongShape); isWellFormed {
		return index{}, errNotIndex
	}
	return index{}, fmt.Errorf("%w, and that the file is whole (%w)", errNotIndex, err)
}

// downloadable lists the versions of a chart that have an address.
func (i index) downloadable(name string) []release {
	return slices.DeleteFunc(slices.Clone(i.Entries[name]), func(r release) bool { return len(r.URLs) == 0 })
}

// releases lists the versions of a chart that can be downloaded.
func (f *Fetcher) releases(ctx context.Context, c indexedChart) ([]release, error) {
	address := c.repo.JoinPath("index.yaml")
	refusal := func(err error) error { return fmt.Errorf("repository %s: %w", withoutSecrets(c.repo.String()), err) }
	all, err := f.indexes.Try(ctx, keyOf(address.String(), c.access), func() (index, error) {
		text, err := f.download(ctx, address, c.access, http.Header{}, f.maxIndexSize)
		if err != nil {
			return index{}, err
		}
		parsed, err := parseIndex(text)
		if err != nil {
			return index{}, refusal(err)
		}
		return parsed, nil
	})
	if err == nil && len(all.Entries[c.name]) == 0 {
		err = refusal(fmt.Errorf("it has no chart named %q", c.name))
	}
	return all.downloadable(c.name), err
}
