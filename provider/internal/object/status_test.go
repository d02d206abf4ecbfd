package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheStatusOfThePresentGenerationIsLeft(t *testing.T) {
	t.Parallel()
	const (
		custom     = "example.com/v1"
		conditions = "conditions: [{type: A, observedGeneration: 2}, {type: B, observedGeneration: 3}]"
		inline     = "{fieldsV1: {'f:status': {}}}"
		separate   = "{subresource: status, fieldsV1: {'f:status': {}}}"
	)
	for name, c := range map[string]struct {
		apiVersion, writer, status string
		path                       JSONPath
		want                       string
	}{
		"current":                           {custom, separate, "observedGeneration: 3, url: x", ".status.url", "x"},
		"behind":                            {custom, separate, "observedGeneration: 2, url: x", ".status.url", ""},
		"behind, and the spec is read":      {custom, separate, "observedGeneration: 2", ".spec.size", "1"},
		"behind, in a text":                 {custom, separate, "observedGeneration: '2', url: x", ".status.url", ""},
		"a hash":                            {custom, separate, "observedGeneration: 1f4, url: x", ".status.url", "x"},
		"it doesn't say":                    {custom, separate, "url: x", ".status.url", "x"},
		"all conditions are behind":         {custom, separate, "url: x, conditions: [{observedGeneration: 2}]", ".status.url", ""},
		"one condition is current":          {custom, separate, "url: x, " + conditions, ".status.url", "x"},
		"the condition that is behind":      {custom, separate, conditions, ".status.conditions[0].type", ""},
		"the condition that is current":     {custom, separate, conditions, ".status.conditions[1].type", "B"},
		"a part with conditions of its own": {custom, separate, "parents: [{name: x, conditions: [{observedGeneration: 2}]}]", ".status.parents[0].name", ""},
		"an item about another object":      {custom, separate, "members: [{name: x, observedGeneration: 1}]", ".status.members[0].name", "x"},
		"a copy of another's status":        {custom, separate, "remote: {url: x, observedGeneration: 1}", ".status.remote.url", "x"},
		"no subresource, current":           {custom, inline, "observedGeneration: 2, url: x", ".status.url", "x"},
		"no subresource, behind":            {custom, inline, "observedGeneration: 1, url: x", ".status.url", ""},
		"a workload that nobody has seen":   {"apps/v1", separate, "replicas: 0", ".status.replicas", ""},
		"a workload that has been seen":     {"apps/v1", separate, "observedGeneration: 3, replicas: 0", ".status.replicas", "0"},
	} {
		objects, err := Parse(Split("test", "{apiVersion: "+c.apiVersion+", kind: X, metadata: {name: x, generation: 3, managedFields: ["+c.writer+"]}, "+
			"spec: {size: 1}, status: {"+c.status+"}}"))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, c.path.In(WithoutStaleStatus(objects[0].Unstructured).Object), name)
		assert.NotEmpty(t, c.path.In(objects[0].Object), name)
	}
}
