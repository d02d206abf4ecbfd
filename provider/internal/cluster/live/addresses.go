package live

import (
	"context"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/ready"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Addresses returns those of each LoadBalancer Service among objects, by "namespace/name".
func Addresses(ctx context.Context, cluster *kube.Client, objects []object.Object) (map[string][]string, error) {
	addresses := map[string][]string{}
	for _, service := range LoadBalancers(objects) {
		found, err := cluster.Get(ctx, service.Key(), "v1")
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", service.Key(), err)
		}
		if found != nil {
			addresses[service.Key().Path()] = ready.Addresses(found)
		}
	}
	return addresses, nil
}

// LoadBalancers returns the Services of that type.
func LoadBalancers(objects []object.Object) []object.Object {
	var services []object.Object
	for _, o := range object.OfKind(objects, object.Service) {
		if object.Field[string](o.Object, "spec", "type") == "LoadBalancer" {
			services = append(services, o)
		}
	}
	return services
}
