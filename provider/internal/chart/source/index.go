package source

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"go.yaml.in/yaml/v2"
)

var errNotIndex = errors.New("its index.yaml is not a chart repository's index: check the repository's address")

// index is a repository's index.yaml. A large one is tens of megabytes, and many times that once
// parsed, while a program needs only a few of its charts.
type index []byte

// releases lists the versions of a chart that can be downloaded.
func (f *Fetcher) releases(ctx context.Context, c indexedChart) ([]release, error) {
	address := c.repo.JoinPath("index.yaml")
	return f.listings.get(ctx, keyOf(address.String(), c.access, c.name), func() ([]release, error) {
		all, err := f.download(ctx, address, c.access, http.Header{}, f.maxIndexSize)
		if err != nil {
			return nil, err
		}
		releases, err := index(all).find(c.name)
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
func (i index) find(name string) ([]release, error) {
	if part, ok := cutEntry(bytes.NewReader(i), name); ok {
		var entries map[string][]release
		if yaml.Unmarshal(part, &entries) == nil {
			return entries[name], nil
		}
	}
	if releases, err := findInJSON(i, name); err == nil {
		return releases, nil
	}
	var whole struct {
		APIVersion string               `yaml:"apiVersion"`
		Entries    map[string][]release `yaml:"entries"`
	}
	var partial *yaml.TypeError // a broken entry spoils no other
	if err := yaml.Unmarshal(i, &whole); err != nil && !errors.As(err, &partial) || whole.APIVersion == "" {
		return nil, errNotIndex
	}
	return whole.Entries[name], nil
}

// cutEntry returns the lines of entries.<name>, which are none if there is no such chart. It reports false unless
// the index is in block style, as every index generator writes it.
func cutEntry(text io.Reader, name string) (part []byte, ok bool) {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 1<<20)
	var inEntries, inChart bool
	chartIndent := 0
	for lines.Scan() {
		line := lines.Bytes()
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		switch {
		case !inEntries:
			inEntries = string(bytes.TrimRight(line, " ")) == "entries:"
		case len(content) == 0 || content[0] == '#':
		case indent == 0:
			return part, chartIndent > 0
		case chartIndent == 0 || indent == chartIndent && content[0] != '-':
			if inChart {
				return part, true
			}
			key, _, isKey := bytes.Cut(content, []byte(":"))
			if !isKey || content[0] == '{' {
				return nil, false
			}
			chartIndent = indent
			inChart = string(bytes.Trim(key, `"' `)) == name
		}
		if inChart {
			part = append(append(part, line...), '\n')
		}
	}
	return part, chartIndent > 0 && lines.Err() == nil
}

// findInJSON reads what `helm repo index --json` writes, and leaves the other charts' entries as text.
func findInJSON(text []byte, name string) (releases []release, err error) {
	var whole struct {
		Entries map[string]json.RawMessage `json:"entries"`
	}
	if json.Unmarshal(text, &whole) != nil || whole.Entries == nil {
		return nil, errNotIndex
	}
	if entry, ok := whole.Entries[name]; ok {
		err = json.Unmarshal(entry, &releases)
	}
	return releases, err
}
