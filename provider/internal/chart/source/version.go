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

// isVersion reports a text that a chart can have as its version, such as 1.2.3, 1.2 or 2024.01.15.
func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}

// isExact is false for 1.2, which may also mean 1.2.x.
func isExact(text string) bool {
	numbers, _, _ := strings.Cut(strings.ReplaceAll(text, "+", "-"), "-")
	return isVersion(text) && strings.Count(numbers, ".") == 2
}

// isStrict reports a version as SemVer defines it. As in Helm, a range takes no other tag of a registry.
func isStrict(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

// single is the one version that was asked for, or nil for a range.
func (v version) single() *semver.Version {
	text := strings.TrimLeft(v.text, "= ")
	if !isExact(text) {
		return nil
	}
	return semver.MustParse(text)
}

// allows goes by SemVer, except that whoever names a build gets no other.
func (v version) allows(text string) bool {
	parsed, err := semver.NewVersion(text)
	if err != nil {
		return false
	}
	if single := v.single(); single != nil {
		return single.Equal(parsed) && (single.Metadata() == "" || single.Metadata() == parsed.Metadata())
	}
	return v.constraint.Check(parsed)
}

// extends reports whether the version asked for only adds to actual, as 3.19.1 does to 3.19, and 3.0.0+b to 3.0.0.
func (v version) extends(actual string) bool {
	rest, isPrefix := strings.CutPrefix(strings.TrimLeft(v.text, "= v"), strings.TrimPrefix(actual, "v"))
	return isPrefix && v.single() != nil && (strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, ".") && !isExact(actual))
}

// check compares the version in a chart's Chart.yaml with the one asked for.
func (v version) check(actual string) error {
	if v.text == "" || v.allows(actual) || v.extends(actual) {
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
		if v.allows(c.Version) {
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
