package review

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// majorVersions finds the images that get another major version over data which the old one has written.
func (r riskFinder) majorVersions(entries []*entry) (risks []Risk) {
	for _, e := range entries {
		if len(e.Edits) == 0 {
			continue
		}
		var claims grouping[string]
		before := dataImages(e.step.Kind(), e.before)
		for _, now := range dataImages(e.step.Kind(), e.after) {
			if was, changed := now.replaces(before); changed {
				claims.add(imageChange(fmt.Sprint(r.Masks.value(was.image)), fmt.Sprint(r.Masks.value(now.image))), now.claim)
			}
		}
		for _, change := range claims.texts {
			message := fmt.Sprintf("%s in %s, over the data in %s. The new version may refuse that data, or convert it so that no rollback can read it: "+
				"back it up and follow the image's upgrade notes, or pin the old tag", change, e.step.Key(), strings.Join(slices.Compact(claims.members[change]), ", "))
			risks = append(risks, r.risk(MajorVersion, message, e))
		}
	}
	return risks
}

// dataImage is the image of a container that may write to a volume claim.
type dataImage struct {
	// image may have a mark.
	image any
	// claim words the claim, or the template for claims, and id tells it from others.
	claim, id string
	// program is the last part of the repository, which a move to another registry leaves as it is.
	program, major string
}

// replaces finds the same program on the same claim, if that had only other major versions.
func (d dataImage) replaces(earlier []dataImage) (was dataImage, changed bool) {
	earlier = slices.DeleteFunc(earlier, func(old dataImage) bool { return old.id != d.id || old.program != d.program })
	if len(earlier) == 0 || slices.ContainsFunc(earlier, func(old dataImage) bool { return old.major == d.major }) {
		return dataImage{}, false
	}
	return earlier[0], true
}

// dataImages leaves out Jobs and init containers, which copy files or change their owners, and don't decide their format.
func dataImages(kind schema.GroupKind, workload map[string]any) (images []dataImage) {
	if kind == object.Job || kind == object.CronJob {
		return nil
	}
	for _, container := range object.Items(object.PodSpec(kind, workload), "containers") {
		image := container["image"]
		program, major := majorOf(fmt.Sprint(diff.Plain(image)))
		if major == "" || diff.HasMark(image, diff.Unknown) {
			continue
		}
		for _, mount := range slices.Concat(object.Items(container, "volumeMounts"), object.Items(container, "volumeDevices")) {
			if what, name := claimOf(kind, workload, label(mount)); name != nil && !is(mount, "readOnly", true) {
				images = append(images, dataImage{image, fmt.Sprint(what, " ", name), fmt.Sprint(what, diff.Plain(name)), program, major})
			}
		}
	}
	return images
}

// claimOf names what is behind one of a workload's volumes. The name is nil if that is no claim.
func claimOf(kind schema.GroupKind, workload map[string]any, volume string) (what string, name any) {
	for _, template := range object.Items(workload, "spec", "volumeClaimTemplates") {
		if metadata := object.Field[map[string]any](template, "metadata"); label(metadata) == volume {
			return "the claims of template", metadata["name"]
		}
	}
	for _, declared := range object.Items(object.PodSpec(kind, workload), "volumes") {
		if label(declared) == volume {
			return "claim", object.Field[any](declared, "persistentVolumeClaim", "claimName")
		}
	}
	return "", nil
}

// versionTag matches 16, v2.1, pg16 and 16.4-alpine. A first number of more digits is a date, a build or a commit.
var versionTag = regexp.MustCompile(`^[a-zA-Z]*(\d{1,2})($|[._-])`)

// majorOf returns no major version for an image whose tag has none, as with a digest alone.
func majorOf(image string) (program, major string) {
	parts := reference.ReferenceRegexp.FindStringSubmatch(image)
	if parts == nil {
		return "", ""
	}
	if version := versionTag.FindStringSubmatch(parts[2]); version != nil {
		major = version[1]
	}
	return path.Base(parts[1]), major
}
