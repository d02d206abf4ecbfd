package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"go.yaml.in/yaml/v2"
)

var errNotIndex = errors.New("its index.yaml is not a chart repository's index: check the repository's address")

// index is a repository's index.yaml. A large one is tens of megabytes, and many times that once parsed, while a program
// needs only a few of its charts. So it is cut up once, and each chart's part is parsed when that is asked for.
type index struct {
	parts map[string][]byte
	// isAllCut says that a chart without a part is not in the index.
	isAllCut bool
	asJSON   func() map[string]json.RawMessage
	asYAML   func() (map[string][]release, error)
}

func newIndex(text []byte) *index {
	i := &index{
		asJSON: sync.OnceValue(func() map[string]json.RawMessage { return entriesInJSON(text) }),
		asYAML: sync.OnceValues(func() (map[string][]release, error) { return entriesInYAML(text) }),
	}
	i.parts, i.isAllCut = cutEntries(text)
	return i
}

// releases lists the versions of a chart that can be downloaded.
func (f *Fetcher) releases(ctx context.Context, c indexedChart) ([]release, error) {
	address := c.repo.JoinPath("index.yaml")
	return f.listings.get(ctx, keyOf(address.String(), c.access, c.name), func() ([]release, error) {
		all, err := f.indexes.get(ctx, keyOf(address.String(), c.access), func() (*index, error) {
			text, err := f.download(ctx, address, c.access, http.Header{}, f.maxIndexSize)
			return newIndex(text), err
		})
		if err != nil {
			return nil, err
		}
		releases, err := all.find(c.name)
		if err == nil && len(releases) == 0 {
			err = fmt.Errorf("it has no chart named %q", c.name)
		}
		if err != nil {
			return nil, fmt.Errorf("repository %s: %w", withoutSecrets(c.repo.String()), err)
		}
		return slices.DeleteFunc(releases, func(r release) bool { return len(r.URLs) == 0 }), nil
	})
}

// find parses only the chart's own part of the index, unless the layout is unusual or the part doesn't stand alone.
func (i *index) find(name string) (releases []release, _ error) {
	if part, isCut := i.parts[name]; isCut || i.isAllCut {
		var entries map[string][]release
		if yaml.Unmarshal(part, &entries) == nil {
			return entries[name], nil
		}
	}
	if entries := i.asJSON(); entries != nil {
		if entry, isListed := entries[name]; !isListed || json.Unmarshal(entry, &releases) == nil {
			return releases, nil
		}
	}
	entries, err := i.asYAML()
	return slices.Clone(entries[name]), err
}

// cutEntries returns the lines of each entries.<name>. It stops, and reports false, where the index is not in block
// style, as every index generator writes it.
func cutEntries(text []byte) (parts map[string][]byte, isAll bool) {
	parts = map[string][]byte{}
	var inEntries bool
	var name string
	var chartIndent, start, end int
	endPart := func() {
		if chartIndent > 0 && parts[name] == nil {
			parts[name] = text[start:end]
		}
	}
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		content = bytes.TrimRight(content, " \r\n")
		switch {
		case !inEntries:
			inEntries = indent == 0 && string(content) == "entries:"
		case len(content) == 0 || content[0] == '#':
		case indent == 0:
			endPart()
			return parts, chartIndent > 0
		case chartIndent == 0 || indent == chartIndent && content[0] != '-':
			endPart()
			key, _, isKey := bytes.Cut(content, []byte(":"))
			if !isKey || content[0] == '{' {
				return parts, false
			}
			chartIndent = indent
			name = string(bytes.Trim(key, `"' `))
			start = end
		}
		end += len(line)
	}
	endPart()
	return parts, chartIndent > 0
}

// entriesInJSON reads what `helm repo index --json` writes, and leaves each chart's entry as text. For anything else it is nil.
func entriesInJSON(text []byte) map[string]json.RawMessage {
	var whole struct {
		Entries map[string]json.RawMessage `json:"entries"`
	}
	if json.Unmarshal(text, &whole) != nil {
		return nil
	}
	return whole.Entries
}

func entriesInYAML(text []byte) (map[string][]release, error) {
	var whole struct {
		APIVersion string               `yaml:"apiVersion"`
		Entries    map[string][]release `yaml:"entries"`
	}
	var partial *yaml.TypeError // a broken entry spoils no other
	if err := yaml.Unmarshal(text, &whole); err != nil && !errors.As(err, &partial) || whole.APIVersion == "" {
		return nil, errNotIndex
	}
	return whole.Entries, nil
}
