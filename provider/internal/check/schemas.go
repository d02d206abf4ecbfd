package check

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
)

// Schemas reads the schema of a custom kind when it is first asked for. That is nil if its CRD can't be had.
func Schemas(ctx context.Context, cluster *model.Model) func(schema.GroupKind) *validate.Schema {
	var known memo.Map[schema.GroupKind, *validate.Schema]
	return func(kind schema.GroupKind) *validate.Schema {
		return known.Get(kind, func() *validate.Schema {
			// The checks report what is wrong with it, and the API server judges the write in any case.
			crd, _ := cluster.Definition(ctx, kind)
			found, _ := validate.NewSchema(crd)
			return found
		})
	}
}
