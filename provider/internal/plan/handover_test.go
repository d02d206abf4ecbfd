package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAWriteTakesOverWhatAnotherObjectGivesUp(t *testing.T) {
	const (
		port     = "type: NodePort, ports: [{port: 80, nodePort: 30001}]"
		anyPort  = "type: NodePort, ports: [{port: 80}]"
		balancer = "type: LoadBalancer, externalTrafficPolicy: Local"
		health   = balancer + ", healthCheckNodePort: 30001"
		departs  = ""
	)
	service := func(name, spec string) object.Object { return with(stub("Service ns/"+name), "spec: {"+spec+"}") }
	for name, c := range map[string]struct{ was, live, is, taker, want string }{
		"a node port":                        {port, port, departs, port, "[the node port 30001]"},
		"one that the server chose":          {anyPort, port, departs, port, "[the node port 30001]"},
		"that of a health check":             {balancer, health, departs, port, "[the node port 30001]"},
		"an address":                         {"", "clusterIP: 10.0.0.9", departs, "clusterIP: 10.0.0.9", "[the address 10.0.0.9]"},
		"no address":                         {"clusterIP: None", "clusterIP: None", departs, "clusterIP: None", "[]"},
		"a port that the chart drops":        {port, port, anyPort, port, "[the node port 30001]"},
		"a port that a Service goes on with": {anyPort, port, anyPort, port, "[]"},
		"a port that its new type lacks":     {anyPort, port, "type: ClusterIP, ports: [{port: 80}]", port, "[the node port 30001]"},
		"a health check that ends":           {balancer, health, "type: LoadBalancer, externalTrafficPolicy: Cluster", port, "[the node port 30001]"},
		"a health check that goes on":        {balancer, health, balancer, port, "[]"},
	} {
		target := attempt(2, service("new", c.taker))
		if c.is != departs {
			target.Objects = append(target.Objects, service("old", c.is))
		}
		change := plan(Request{
			Operation: Upgrade, InEffect: []Revision{deployed(service("old", c.was))}, Target: target, Live: cluster(app.Stamp(service("old", c.live))),
		})
		assert.Equal(t, c.want, fmt.Sprint(change.Writes[0].HandedOver()), name)
	}
}
