package reason

import "github.com/helmchain/pulumi-helmchain/provider/input"

// relabelled is worth telling only where nothing else explains an update.
const relabelled = "the labels or annotations of its dependencies' CRDs changed"

// Dependencies lists the changes that need an update only if the chart now renders differently.
func Dependencies(before, now *input.Inputs) []Reason {
	changed := func(text string) []Reason { return []Reason{Because(text, input.DependencyAPIs)} }
	lacksSchemas := func(in *input.Inputs) bool {
		return in.Text(input.DependencyAPIs) != "" && in.Text(input.DependencySchemas) == ""
	}
	switch {
	case now.Unknown(input.DependencyAPIs):
		return changed("what its dependencies bring is not known yet")
	case before.Text(input.DependencyAPIs) == now.Text(input.DependencyAPIs):
		return nil
	case lacksSchemas(before) || lacksSchemas(now):
		return changed("a dependency changed")
	case before.Text(input.DependencySchemas) == now.Text(input.DependencySchemas):
		return changed(relabelled)
	}
	return changed("the APIs of its dependencies changed")
}
