package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// version is the version or range that was asked for.
type version struct {
	text       string // empty for the newest
	constraint *semver.Constraints
}

// release is one published version of a chart.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
}

func parseVersion(text string, devel bool) (version, error) {
	text = strings.TrimSpace(text)
	expression := text
	if text == "" {
		expression = "*"
		if devel {
			expression = ">=0.0.0-0"
		}
	}
	constraint, err := semver.NewConstraint(expression)
	if err != nil {
		return version{}, fmt.Errorf("version %q is neither a version, like 1.2.3, nor a range, like ~1.2.0", text)
	}
	return version{text: text, constraint: constraint}, nil
}

// isExact is false for 1.2, which means 1.2.x.
func isExact(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

func (v version) allows(text string) bool {
	parsed, err := semver.NewVersion(text)
	return err == nil && v.constraint.Check(parsed)
}

// check compares the version in a chart's Chart.yaml with the one asked for.
func (v version) check(actual string) error {
	if v.text == "" || v.allows(actual) {
		return nil
	}
	return fmt.Errorf("it holds version %s, but version %s was asked for", actual, v.text)
}

// choose follows Helm: the release spelled exactly as asked, or else the newest one allowed.
func (v version) choose(releases []release) (release, error) {
	type candidate struct {
		release
		parsed *semver.Version
	}
	var candidates []candidate
	for _, r := range releases {
		if parsed, err := semver.NewVersion(r.Version); err == nil {
			if r.Version == v.text {
				return r, nil
			}
			candidates = append(candidates, candidate{r, parsed})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.parsed.Compare(a.parsed) })
	var newest []string
	for _, c := range candidates {
		if v.constraint.Check(c.parsed) {
			return c.release, nil
		}
		if len(newest) < 5 {
			newest = append(newest, c.Version)
		}
	}
	switch {
	case len(newest) == 0:
		return release{}, errors.New("no version of it is published")
	case v.text == "":
		return release{}, fmt.Errorf("it has only pre-releases, such as %s: set devel or version", newest[0])
	}
	return release{}, fmt.Errorf("no published version matches %s: the newest are %s", v.text, strings.Join(newest, ", "))
}
