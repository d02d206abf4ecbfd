// Package write is the only way to write to a cluster. Nothing that a preview runs may import it.
package write

import (
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/dynamic"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
)

// Client writes to one cluster, for all of a provider's releases.
type Client struct {
	// Core is for the core group's own types.
	Core rest.Interface
	// Leases is not rate limited, so that a busy provider still renews its locks.
	Leases coordination.LeasesGetter
	// CRDChanged is when this process last changed a CRD, in Unix nanoseconds.
	CRDChanged atomic.Int64

	dynamic  dynamic.Interface
	metadata metadata.Interface
}

// clients holds the Client for each kube.Client.
var clients memo.Map[*kube.Client, *Client]

// To returns the client that writes to the cluster that reader reads.
func To(reader *kube.Client) (*Client, error) {
	return clients.Try(reader, func() (*Client, error) { return newClient(reader) })
}

func newClient(reader *kube.Client) (*Client, error) {
	config := reader.Config()
	c := &Client{}
	httpClient := &http.Client{Transport: kube.Transport(reader)}
	typed, err := core.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	c.Core = typed.RESTClient()
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	config.RateLimiter = nil
	config.QPS = -1
	c.Leases, err = coordination.NewForConfigAndClient(config, httpClient)
	return c, err
}

// Resource returns the client for one API in one namespace.
func (c *Client) Resource(api kube.API, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(api.GVR()).Namespace(api.Scope(namespace))
}

// Heads is Resource for metadata alone.
func (c *Client) Heads(api kube.API, namespace string) metadata.ResourceInterface {
	return c.metadata.Resource(api.GVR()).Namespace(api.Scope(namespace))
}
