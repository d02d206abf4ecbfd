package typed

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// ChartPath turns a path in an option such as ignoreChanges into the path among the inputs of the Chart.
func (p Parameter) ChartPath(text string) (string, error) {
	var path property.Glob
	if err := path.UnmarshalText([]byte(text)); err != nil {
		return "", fmt.Errorf("the path %q can't be read: %w", text, err)
	}
	steps := slices.Collect(path.Segments)
	switch keyOf(steps[0]) {
	case "values":
		p.Spelling.restorePath(steps[1:])
	case ExtraValues:
		if len(steps) == 1 || keyOf(steps[1]) == "" {
			return "", fmt.Errorf("%s can't be told from the values that it is merged into: name a key, as in %s.KEY", text, ExtraValues)
		}
		steps[0] = property.NewSegment("values")
	default:
		return text, nil
	}
	restored, err := property.GlobFromSegments(steps...).MarshalText()
	return string(restored), err
}

func (s Spelling) restorePath(steps []property.GlobSegment) {
	for i, step := range steps {
		if s.Each != nil {
			s = *s.Each
			continue
		}
		if key, isRenamed := s.Keys[keyOf(step)]; isRenamed {
			steps[i] = property.NewSegment(key)
		}
		s = s.Inside[keyOf(step)]
	}
}

// keyOf is empty for an index or a wildcard.
func keyOf(step property.GlobSegment) string {
	key, _ := step.(property.KeySegment)
	return key.Key()
}
