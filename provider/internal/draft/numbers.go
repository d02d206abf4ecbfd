package draft

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/values"
)

// warnOfExponents names the whole numbers among the values that end up in a text as 2.16e+07, which few programs read.
func (d *Draft) warnOfExponents(ctx context.Context) {
	merged, err := d.in.Values.merged(d.variant)
	if err != nil || d.Record == nil {
		return
	}
	var suspects []string
	numbers := map[string]float64{}
	shows := showsNumber(d.Record.All())
	values.ReplaceLarge(merged, func(path string, number float64) float64 {
		if shows(number) {
			suspects = append(suspects, path)
			numbers[path] = number
		}
		return number
	})
	if len(suspects) == 0 {
		return
	}
	// The text may be the chart's own, or come from another value of the same size, so each suspect is made unique.
	marked := map[string]float64{}
	for i, path := range suspects {
		marked[path] = numbers[path] + math.Copysign(float64(i+1), numbers[path])
	}
	as := d.variant
	as.numbers = marked
	if probe, err := d.render(ctx, as, func(*render.Chart, *render.Options) {}); err == nil {
		shows = showsNumber(probe.All())
		suspects = slices.DeleteFunc(suspects, func(path string) bool { return !shows(marked[path]) })
	}
	for _, path := range suspects {
		// A secret number is masked in both spellings.
		report.Warn(ctx, "the value %s is rendered as %v, since Helm gives templates every number as a float: "+
			"pass it as a string, or convert it with int64 in the template", path, numbers[path])
	}
}

// showsNumber returns a test for whether any text of the objects has a number as a template prints it.
func showsNumber(objects []object.Object) func(float64) bool {
	var texts []string
	collect := func(text string) {
		if strings.Contains(text, "e+") {
			texts = append(texts, text)
		}
	}
	gather := sync.OnceFunc(func() {
		for _, o := range objects {
			for _, data := range object.SecretData(o.Unstructured) {
				collect(data)
			}
			walk(o.Object, collect, func(leaf any) {
				if text, ok := leaf.(string); ok {
					collect(text)
				}
			})
		}
	})
	return func(number float64) bool {
		gather()
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, fmt.Sprint(number)) })
	}
}
