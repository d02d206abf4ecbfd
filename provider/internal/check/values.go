package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/reads"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
)

var valuesCheck = Check{
	Name:      "values",
	Doc:       "The chart reads each value that it is given.",
	Needs:     []Need{NeedsRender},
	OnlyWarns: true,
	Run:       checkValues,
}

// checkValues warns of the keys that have no effect. The templates' text says which those may be, and a render confirms it.
func checkValues(ctx context.Context, p *Prepared) (r Report, _ error) {
	in := p.Draft.Input
	if in.Chart.Literal {
		// Its values are objects, which the other checks look at.
		return r, nil
	}
	given, err := in.Values.MergedWith(reads.Unknown)
	if err != nil || len(given) == 0 {
		return r, err
	}
	search := &valueSearch{chart: in.Chart.Root, earlier: p.EarlierCharts, values: in.Values, given: given}
	unread := search.unreadKeys()
	if search.isBlind() {
		r.notChecked("whether each value has an effect, since the chart may read any key")
	}
	paths := make([]reads.Path, len(unread))
	for i, key := range unread {
		paths[i] = key.path
	}
	ignored := p.Draft.Ignored(ctx, paths)

	var doubtful []string
	for _, key := range unread {
		switch {
		case !slices.ContainsFunc(ignored, key.path.Within):
		case search.hasUnknownTemplates() && !key.meant.IsSpelling():
			doubtful = append(doubtful, publicPart(in.Values, key.path).String())
		default:
			r.add(key.warning(in.Values, key.problem()))
		}
	}
	for _, key := range search.idleNulls(paths) {
		r.add(key.warning(in.Values, "null removes nothing, since the chart has no default there"))
	}
	if len(doubtful) > 0 {
		r.notChecked("whether anything reads the values %s: the chart doesn't, but an unknown input may be a template that does", log.Some(doubtful, 5))
	}
	return r, nil
}

// idleKey is a key of the user's values that has no effect.
type idleKey struct {
	path  reads.Path
	meant reads.Guess
	// isNull says that it was to remove a default.
	isNull bool
	// readBy is the deployed version of the chart, if that read it.
	readBy string
}

func (k idleKey) problem() string {
	switch {
	case k.readBy != "":
		return fmt.Sprintf("the chart no longer reads it, though the deployed version %s did", k.readBy)
	case k.isNull:
		return "the chart doesn't read it, so null removes nothing"
	}
	return "the chart doesn't read it, so it has no effect"
}

func (k idleKey) warning(given draft.Values, problem string) validate.Fault {
	shown := publicPart(given, k.path)
	var remedy string
	switch {
	case k.meant.Path == nil && k.readBy != "":
		remedy = "see the chart's upgrade notes for what replaces it"
	case k.meant.Path == nil, !slices.Equal(shown, k.path):
		// The nearest key would give a secret one away.
		remedy = "correct it or remove it"
	case strings.Contains(k.path[len(k.path)-1], "."):
		remedy = fmt.Sprintf("did you mean %s, as nested maps?", k.meant.Path)
	default:
		remedy = fmt.Sprintf("did you mean %s?", k.meant.Path)
	}
	return validate.Fault{Source: "value " + shown.String(), Detail: problem + ": " + remedy, Warning: true}
}

// publicPart masks a path from its first key that only a secret map or file has.
func publicPart(given draft.Values, path reads.Path) reads.Path {
	for i := 0; given.Public != nil && i < len(path); i++ {
		isPublic := slices.ContainsFunc(given.Public, func(layer map[string]any) bool {
			_, has := path[:i+1].In(layer)
			return has
		})
		if !isPublic {
			return append(slices.Clone(path[:i]), redact.Mask)
		}
	}
	return path
}
