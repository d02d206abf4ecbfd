// Command policy is a CrossGuard pack that refuses images without a fixed tag in helmchain's releases.
package main

import (
	"context"
	"fmt"
	"log"
	"path"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/policyx"
)

func main() {
	pinned := policyx.NewResourceValidationPolicy("pinned-images", policyx.ResourceValidationPolicyArgs{
		Description:      "An image has a digest, or a tag other than latest.",
		EnforcementLevel: policyx.EnforcementLevelMandatory,
		ValidateResource: validate,
	})
	err := policyx.Main(func(*pulumi.Context) (policyx.PolicyPack, error) {
		return policyx.NewPolicyPack("charts", semver.Version{Major: 1}, policyx.EnforcementLevelMandatory, []policyx.Policy{pinned})
	})
	if err != nil {
		log.Fatal(err)
	}
}

func validate(_ context.Context, args policyx.ResourceValidationArgs) error {
	if args.Resource.Type != "helmchain:index:Release" {
		return nil
	}
	switch objects := args.Resource.Properties.Get("renderedObjects"); {
	case objects.IsNull():
		// To pass would be to approve what was never seen.
		args.Manager.ReportViolation("The release's objects are not shown: set helmchain:policyObjects to true, or see its warning.", "")
	case objects.IsArray(): // An unknown list or item is checked in the update.
		for _, object := range objects.AsArray().All {
			for _, image := range imagesIn(object) {
				if !isPinned(image) {
					// An image or a name may be made from a secret, and a violation is printed as it is.
					args.Manager.ReportViolation(fmt.Sprintf("A %s has an image that may move.", object.AsMap().Get("kind").AsString()), "")
				}
			}
		}
	}
	return nil
}

// imagesIn finds those of the containers in any kind of workload. An unknown one is checked in the update, before it is used.
func imagesIn(value property.Value) (images []string) {
	if value.IsArray() {
		for _, item := range value.AsArray().All {
			images = append(images, imagesIn(item)...)
		}
	}
	if !value.IsMap() {
		return images
	}
	for field, inner := range value.AsMap().All {
		if field != "containers" && field != "initContainers" || !inner.IsArray() {
			images = append(images, imagesIn(inner)...)
			continue
		}
		for _, container := range inner.AsArray().All {
			if container.IsMap() && container.AsMap().Get("image").IsString() {
				images = append(images, container.AsMap().Get("image").AsString())
			}
		}
	}
	return images
}

func isPinned(image string) bool {
	_, tag, tagged := strings.Cut(path.Base(image), ":")
	return strings.Contains(image, "@") || tagged && tag != "latest"
}
