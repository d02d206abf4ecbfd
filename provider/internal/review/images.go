package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// images finds those that replace others, and those of new containers. A custom resource's count if a field is called so.
func (r riskFinder) images(entries []*entry) (risks []Risk) {
	var changed grouping[*entry]
	for _, e := range entries {
		if kind := e.step.Kind(); object.BuiltIn(kind.Group) && object.PodSpec(kind, e.after) == nil {
			continue
		}
		told := map[string]bool{}
		for i, edit := range e.Edits {
			if isImage(edit.Path, edit.New) && edit.Old != nil {
				e.Edits[i].amongRisks = !edit.PutBack
				told[fmt.Sprint(edit.New)] = true
				changed.add(imageChange(fmt.Sprint(edit.Old), fmt.Sprint(edit.New)), e)
			}
		}
		before := imagesIn(e.before)
		after := imagesIn(e.after)
		for _, key := range slices.Sorted(maps.Keys(after)) {
			if shown := fmt.Sprint(r.Masks.value(after[key])); before[key] == nil && !told[shown] {
				changed.add("adds "+shown, e)
			}
		}
	}
	for _, text := range changed.texts {
		members := slices.Compact(changed.members[text])
		risks = append(risks, r.routine(Image, text+" in "+namesOf(members), members...))
	}
	return risks
}

func isImage(path string, value any) bool {
	_, isText := diff.Shown(value).(string)
	return isText && strings.HasSuffix(path, ".image") && strings.HasPrefix(path, "spec.") && !strings.Contains(path, ".metadata.")
}

func imagesIn(content map[string]any) map[string]any {
	images := map[string]any{}
	for path, value := range diff.Scalars(content) {
		if isImage(path, value) {
			images[fmt.Sprint(diff.Plain(value))] = value
		}
	}
	return images
}

// imageChange names the repository once if it stays.
func imageChange(before, after string) string {
	repository := func(image string) string {
		start := strings.LastIndex(image, "/") + 1
		if end := strings.IndexAny(image[start:], ":@"); end >= 0 {
			return image[:start+end+1]
		}
		return ""
	}
	if same := repository(before); same == repository(after) {
		after = strings.TrimPrefix(after, same)
	}
	return before + " => " + after
}
