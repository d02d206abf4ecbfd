package render

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var secretKind = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret(List)?\b`)

// hideData keeps what the Secrets hold out of messages, before a patch or a post-renderer can quote it.
// What the chart itself spells out, and also puts into other objects, is no secret: the registry of its images, for one.
func (c *Chart) hideData(ctx context.Context, release object.Release, documents []object.Document) {
	secrets := log.Secrets(ctx)
	secrets.AddNames(release.Namespace, release.Name, c.chart.Name(), c.chart.Metadata.Version, c.chart.Metadata.AppVersion)
	var plain []string
	for _, d := range documents {
		secrets.AddNames(d.Source)
		// A document that is no object is reported later, if it matters.
		objects, _ := d.Objects()
		for _, o := range objects {
			secrets.AddObject(o.Unstructured)
		}
		if !slices.ContainsFunc(objects, func(o object.Object) bool { return o.Kind() == object.Secret }) {
			plain = append(plain, d.Text)
		}
	}
	if chart := c.chart; !c.literal && len(plain) < len(documents) {
		secrets.AddPublic(func(text string) bool {
			return slices.ContainsFunc(plain, func(document string) bool { return strings.Contains(document, text) }) && chart.Holds(text)
		})
	}
}
