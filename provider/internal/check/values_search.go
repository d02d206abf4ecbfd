package check

import (
	"iter"
	"slices"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/values"
)

// valueSearch looks for keys without effect in the chart's text. It renders nothing, and parses only as much as it must.
type valueSearch struct {
	chart   *engine.Chart
	earlier iter.Seq[*engine.Chart]
	values  draft.Values
	// given holds the merged values.
	given map[string]any

	reader   reads.Reader
	analysed *reads.Values
}

func (s *valueSearch) analysis() *reads.Values {
	if s.analysed == nil {
		s.analysed = new(s.reader.Of(s.chart, s.given))
	}
	return s.analysed
}

// hasUnknownTemplates reports that an input which is not known yet may read any key.
func (s *valueSearch) hasUnknownTemplates() bool {
	return s.values.UnknownLayer || s.analysis().RunsUnknown
}

// isBlind reports that the search has met a chart which takes its values as a whole, or is too intricate to follow.
func (s *valueSearch) isBlind() bool { return s.analysed != nil && s.analysed.Root.Whole }

// unreadKeys returns the keys that no template reads. One that only repeats the chart's default, as in a copy of
// values.yaml, is the chart's own business, unless an upgrade takes its effect away.
func (s *valueSearch) unreadKeys() (keys []idleKey) {
	changed := withoutDefaults(s.given, s.reader.Defaults(s.chart))
	wanted := changed
	if s.earlier != nil {
		wanted = s.given
	}
	if s.reader.ReadsAll(s.chart, s.given, wanted) {
		return nil
	}
	root := s.analysis().Root
	anchors := s.anchors()
	for _, path := range root.Unread(wanted) {
		holdsAnchor := slices.ContainsFunc(anchors, func(anchor []string) bool { return reads.Path(anchor).Within(path) })
		if !holdsAnchor {
			value, _ := path.In(s.given)
			keys = append(keys, idleKey{path: path, meant: root.Nearest(path, value), isNull: value == nil})
		}
	}
	s.noteEarlierReads(keys)
	return slices.DeleteFunc(keys, func(key idleKey) bool {
		_, isChanged := key.path.In(changed)
		return !isChanged && key.readBy == ""
	})
}

// anchors returns the paths of the values that a file repeats elsewhere, where they may well have an effect.
func (s *valueSearch) anchors() (paths [][]string) {
	for _, file := range s.values.Files {
		paths = append(paths, values.Anchored(file)...)
	}
	return paths
}

// noteEarlierReads fetches the deployed chart only for a key that its record can't account for.
func (s *valueSearch) noteEarlierReads(keys []idleKey) {
	if s.earlier == nil || len(keys) == 0 {
		return
	}
	for chart := range s.earlier {
		root := s.reader.Of(chart, s.given).Root
		for i, key := range keys {
			if !root.Reads(key.path) {
				continue
			}
			keys[i].readBy = chart.Metadata.Version
			// A key at another depth that was there before is another setting, however like it is named.
			isAtOtherDepth := key.meant.Path != nil && len(key.meant.Path) != len(key.path)
			if isAtOtherDepth && root.Names(key.meant.Path) {
				keys[i].meant = reads.Guess{}
			}
		}
		if !slices.ContainsFunc(keys, func(key idleKey) bool { return key.readBy == "" }) {
			return
		}
	}
}

// idleNulls returns the nulls, outside the unread keys, that miss a default with a similar key. Any other null may be
// meant for the manifest, as `rollingUpdate: null` is.
func (s *valueSearch) idleNulls(unread []reads.Path) (keys []idleKey) {
	defaults := s.reader.Defaults(s.chart)
	for path, leaf := range reads.Leaves(nil, s.given) {
		if leaf != nil || s.replacesSomething(path) || slices.ContainsFunc(unread, path.Within) {
			continue
		}
		meant := reads.NearestIn(defaults, path)
		// Someone who also sets the similar key knows the two apart.
		_, isSet := meant.Path.In(s.given)
		if meant.Path != nil && !isSet && !s.analysis().Root.Names(path) {
			keys = append(keys, idleKey{path: path, meant: meant})
		}
	}
	return keys
}

// replacesSomething reports whether the defaults declare a key, or one of the user's layers has a value there.
func (s *valueSearch) replacesSomething(path reads.Path) bool {
	_, isDeclared := path.In(s.reader.Defaults(s.chart))
	return isDeclared || slices.ContainsFunc(s.values.Layers, func(layer map[string]any) bool {
		value, _ := path.In(layer)
		return value != nil
	})
}

// withoutDefaults returns what the given values change.
func withoutDefaults(given, defaults map[string]any) map[string]any {
	changed := map[string]any{}
	for key, value := range given {
		standard, isDeclared := defaults[key]
		fields, isMap := value.(map[string]any)
		standardFields, wasMap := standard.(map[string]any)
		switch {
		case isMap && wasMap:
			if inner := withoutDefaults(fields, standardFields); len(inner) > 0 {
				changed[key] = inner
			}
		case !isDeclared || !tree.Equal(standard, value):
			changed[key] = value
		}
	}
	return changed
}
