package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// ErrUnreachable means that nothing answered at the cluster's address.
var ErrUnreachable = errors.New("the cluster is unreachable")

const (
	probeTimeout = 5 * time.Second
	// A credential plugin may have to log in before the first request leaves.
	pluginProbeTimeout = 30 * time.Second
)

// Client reads one cluster, for all of a provider's releases. It can't write: package write does that.
type Client struct {
	Typed    kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Server   string
	Version  version.Info

	config    *rest.Config
	discovery discoveryCache
	identify  sync.Mutex
	uid       *string
}

// Connect checks that the cluster answers and accepts our credentials.
func Connect(ctx context.Context, target *Target) (*Client, error) {
	c, err := newClient(target)
	if err != nil {
		return nil, unusable(err)
	}
	if target.oidc != nil {
		// The issuer has a time of its own, and its silence is not the cluster's.
		if _, err := target.oidc.Token(ctx); err != nil {
			return nil, fmt.Errorf("logging in to the cluster at %s: %w", c.Server, err)
		}
	}
	if err = readVersion(ctx, c); err == nil {
		_, err = c.Catalog(ctx)
	}
	switch {
	case err == nil:
		return c, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err):
		return nil, fmt.Errorf("the cluster at %s rejected the kubeconfig's credentials: %w", c.Server, err)
	case errors.Is(err, errSilent) && readVersion(ctx, c) == nil:
		// It is still there, and so must not count as unreachable, which may drop a release from the stack.
		return nil, fmt.Errorf("the cluster at %s did not list its APIs in %.0fs", c.Server, requestTimeout.Seconds())
	case unreachable(err):
		return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, c.Server, err)
	}
	return nil, fmt.Errorf("connecting to the cluster at %s: %w", c.Server, err)
}

// readVersion is the quick request that shows whether a cluster is there.
func readVersion(ctx context.Context, c *Client) error {
	timeout := probeTimeout
	if c.config.ExecProvider != nil {
		timeout = pluginProbeTimeout
	}
	probe, cancel := context.WithTimeout(withoutRedial(ctx), timeout)
	defer cancel()
	body, err := c.Typed.Discovery().RESTClient().Get().AbsPath("/version").Do(probe).Raw()
	if err != nil {
		return err
	}
	return json.Unmarshal(body, &c.Version)
}

func newClient(target *Target) (*Client, error) {
	config := rest.CopyConfig(target.config)
	config.UserAgent = object.FieldManager + "/helmchain"
	config.WarningHandlerWithContext = warnings{}
	if config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, config.Burst)
	}
	// These wrappers also reach the client that writes, through Config.
	config.Wrap(withTimeout)
	if target.oidc != nil {
		config.Wrap(target.oidc.Authenticate)
	}
	transport, err := Transport(config)
	if err != nil {
		return nil, err
	}
	httpClient := &http.Client{Transport: readOnly{transport}}
	c := &Client{Server: target.Server(), config: config}
	if c.Typed, err = kubernetes.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.Dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	c.Metadata, err = metadata.NewForConfigAndClient(config, httpClient)
	return c, err
}

// Config returns the client's settings, with the rate limiter that all requests to the cluster share.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Transport carries requests to a cluster, and repeats those that meet a passing fault.
func Transport(config *rest.Config) (http.RoundTripper, error) {
	transport, err := rest.TransportFor(config)
	return retrying{transport}, err
}

// ErrReadOnly is what a write through a Client gets.
var ErrReadOnly = errors.New("this client only reads")

type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, ErrReadOnly
	}
	return r.next.RoundTrip(request)
}

func unreachable(err error) bool {
	if errors.Is(err, errSilent) {
		return true
	}
	var network *net.OpError
	if errors.As(err, &network) {
		// A TLS alert is an answer: the server refused our certificate.
		return network.Op != "remote error"
	}
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code >= http.StatusBadGateway
	}
	var timeout net.Error
	return errors.Is(err, io.EOF) || errors.As(err, &timeout) && timeout.Timeout()
}

// UID tells this cluster from any other, whatever its address. It is empty if we may not read kube-system.
func (c *Client) UID(ctx context.Context) (string, error) {
	c.identify.Lock()
	defer c.identify.Unlock()
	if c.uid == nil {
		namespace, err := c.Typed.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
		switch {
		case err == nil:
			c.uid = new(string(namespace.UID))
		case apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
			c.uid = new("")
		default:
			return "", fmt.Errorf("identifying the cluster: %w", err)
		}
	}
	return *c.uid, nil
}

// warnings passes the API server's warnings about a write on to the user.
type warnings struct{}

type writeKey struct{}

// Writing marks ctx as a write of the given object. Warnings about reads say nothing that the user can act on.
func Writing(ctx context.Context, key object.Key) context.Context {
	return context.WithValue(ctx, writeKey{}, key)
}

func (warnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if key, ok := ctx.Value(writeKey{}).(object.Key); ok && key.GroupKind != object.CRD {
		log.Warn(ctx, "%s: %s", key, text)
	}
}
