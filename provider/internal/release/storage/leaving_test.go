package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
)

func TestLeavingOwnersAreKnownUntilARevisionSucceeds(t *testing.T) {
	owners := map[types.UID]string{"one": "shop", "two": ""}
	labels := Labels{}
	labels.Apply(Leaving(owners))
	failed := Head{Revision: 1, Status: Failed, Labels: labels}
	assert.Equal(t, owners, History{failed, {Revision: 2, Status: Failed}}.Leaving())
	assert.Empty(t, History{failed, {Revision: 2, Status: Deployed}}.Leaving())
	labels.ForgetProgress()
	assert.Empty(t, labels)
}
