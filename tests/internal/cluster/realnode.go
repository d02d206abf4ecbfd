package cluster

import (
	"net"
	"net/netip"
)

// RealNode is a node whose kubelet runs pods, as package node starts it. The cluster must start in the node's network
// namespace, because the API server then listens on every address.
type RealNode struct {
	// Address is the node's, at which pods reach the API server.
	Address string
	// Services is the range that the node's kube-proxy routes.
	Services netip.Prefix
	// Join has the node register. The requests of its kubeconfig stay out of the audit log.
	Join func(kubeconfig string) error
}

func (n *RealNode) networkFlags() []string {
	return []string{
		"--bind-address=0.0.0.0", "--advertise-address=" + n.Address,
		"--service-cluster-ip-range=" + n.Services.String(), "--kubelet-preferred-address-types=InternalIP",
	}
}

// apiServiceIP is the address of the Service "kubernetes".
func (n *RealNode) apiServiceIP() net.IP { return n.Services.Addr().Next().AsSlice() }
