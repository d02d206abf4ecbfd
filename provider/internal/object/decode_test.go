package object_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestPlacingOneRenderLeavesTheNextUnplaced(t *testing.T) {
	t.Parallel()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}}"
	for range 2 {
		documents := object.Split("a.yaml", secret+"\n---\n{apiVersion: v1, kind: List, items: ["+secret+"]}")
		require.NoError(t, object.Decode(documents))
		for _, d := range documents {
			objects, err := d.Objects()
			require.NoError(t, err)
			assert.Empty(t, objects[0].GetNamespace())
			objects[0].SetNamespace("shop")
		}
	}
}
