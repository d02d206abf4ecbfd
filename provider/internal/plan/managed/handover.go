package managed

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// AsApplied returns the JSON patch by which the fields that Helm has written count as applied on the server side, or nil
// if they do already. The API server takes one manager's updates and its applies for those of two rivals.
func AsApplied(live runtime.Object) ([]byte, error) {
	return csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(object.FieldManager), object.FieldManager)
}
