package check

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/timeline"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var imagesCheck = Check{
	Name:      validate.Images,
	Doc:       "Each new image is in its registry. This needs the provider's `checkImages`.",
	Needs:     []Need{NeedsRender},
	OnlyWarns: true,
	Run:       checkImages,
}

// Images is how the check of that name reaches registries.
type Images struct {
	// Find is as source.Fetcher.FindImage. It is nil unless the user has asked for the check.
	Find func(ctx context.Context, image string) error
	// Builders names the resources that come before the release, and may push an image.
	Builders []string
}

func checkImages(ctx context.Context, p *Prepared) (r Report, _ error) {
	if p.Images.Find == nil {
		return r, nil
	}
	users, hidden := newImages(p)
	if len(hidden) > 0 {
		r.notChecked("the images of %s, which depend on a secret", log.Some(hidden, 3))
	}
	images := slices.Sorted(maps.Keys(users))
	answers, err := kube.Map(ctx, images, func(image string) (error, error) { return p.Images.Find(ctx, image), nil })
	if err != nil {
		return r, err
	}
	unanswered := map[string][]string{}
	for i, image := range images {
		isAbsent := errors.Is(answers[i], source.ErrNoSuchImage)
		mayBePushedFirst := isAbsent && p.Preview && len(p.Images.Builders) > 0
		switch {
		case answers[i] == nil:
		case mayBePushedFirst:
			why := "it is not in its registry yet, and " + log.Some(p.Images.Builders, 2) + " may push it first"
			unanswered[why] = append(unanswered[why], image)
		case isAbsent, errors.Is(answers[i], source.ErrBadImageName):
			for _, user := range users[image] {
				f := validate.Faultf(user, "its image %s can't be pulled: %v. Correct the name, or push the image first", image, answers[i])
				f.Warning = true
				r.add(f)
			}
		default:
			unanswered[answers[i].Error()] = append(unanswered[answers[i].Error()], image)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(unanswered)) {
		r.notChecked("the image %s, since %s", log.Some(unanswered[why], 3), why)
	}
	return r, nil
}

// newImages returns the objects that use each image which the deployed revision lacks. It leaves out what an unknown input
// names. So it does for a secret, which no registry is to hear of: hidden has those objects.
func newImages(p *Prepared) (users map[string][]object.Object, hidden []object.Key) {
	deployed := map[string]bool{}
	for _, o := range slices.Concat(p.Before, object.HookObjects(p.HooksBefore)) {
		for _, use := range imagesOf(o) {
			deployed[use.image] = true
		}
	}
	users = map[string][]object.Object{}
	for _, e := range p.Timeline.Entries {
		if !mayBringImages(e) {
			continue
		}
		for _, use := range imagesOf(e.Object) {
			switch {
			case deployed[use.image], p.Draft.Unknown.Has(e.Key(), use.path):
			case p.Draft.Masked.Has(e.Key(), use.path):
				hidden = append(hidden, e.Key())
			default:
				users[use.image] = append(users[use.image], e.Object)
			}
		}
	}
	return users, slices.Compact(hidden)
}

// mayBringImages counts the hooks of other events, which the next upgrade or a destroy will need.
func mayBringImages(e *timeline.Entry) bool { return e.IsWritten() && !e.IsIdleTest() }

// imageUse is an image that a kubelet will pull, with the path of its field.
type imageUse struct{ image, path string }

func imagesOf(o object.Object) (uses []imageUse) {
	pod := object.PodSpec(o.Kind(), o.Object)
	add := func(list string, image, policy []string) {
		items := object.Field[[]any](pod, list)
		for i, label := range tree.Labels(items) {
			item, _ := items[i].(map[string]any)
			// Where the image is blank, a trigger or a webhook fills it in.
			name := object.Field[string](item, image...)
			if strings.TrimSpace(name) != "" && object.Field[string](item, policy...) != string(corev1.PullNever) {
				uses = append(uses, imageUse{name, object.PodSpecPath(o) + "." + list + label + "." + strings.Join(image, ".")})
			}
		}
	}
	add("initContainers", []string{"image"}, []string{"imagePullPolicy"})
	add("containers", []string{"image"}, []string{"imagePullPolicy"})
	add("volumes", []string{"image", "reference"}, []string{"image", "pullPolicy"})
	return uses
}
