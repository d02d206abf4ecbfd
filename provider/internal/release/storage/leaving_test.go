package storage

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
)

var (
	database = object.ParseID("Cluster.example.com shop/db")
	mesh     = object.ParseID("Mesh.example.com main")
)

func TestNotesOnLeavingPodsAreKeptInLabels(t *testing.T) {
	leaving := plan.Leaving{}
	leaving.Add(database, "6f1c1d0e-5b0a-4c57-9d43-0d6f3f1f7a11", "shop")
	leaving.Add(mesh, "two", "")
	labels := Labels{"other": "stays"}
	labels.Apply(labels.ChangesTo(leaving))
	assert.Equal(t, leaving, labels.Leaving())
	assert.Empty(t, labels.ChangesTo(leaving))

	leaving.Forget(mesh)
	labels.Apply(labels.ChangesTo(leaving))
	assert.Equal(t, leaving, labels.Leaving())

	labels.ForgetProgress()
	assert.Equal(t, Labels{"other": "stays"}, labels)
}

func TestNotesOnLeavingPodsNeverMakeARecordInvalid(t *testing.T) {
	leaving := plan.Leaving{}
	leaving.Add(database, "no label's name", "shop")
	assert.Empty(t, Labels{}.ChangesTo(leaving))
	for i := range 2 * maxLeaving {
		leaving.Add(database, types.UID(fmt.Sprint(i)), "shop")
	}
	assert.Len(t, Labels{}.ChangesTo(leaving), maxLeaving)
}
