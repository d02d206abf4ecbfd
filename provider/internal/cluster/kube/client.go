package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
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

const probeTimeout = 5 * time.Second

// Client reads one cluster, for all of a provider's releases. It can't write: package write does that.
type Client struct {
	Typed    kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	Server   string
	Version  version.Info

	config    *rest.Config
	transport http.RoundTripper
	clock     clock
	discovery discoveryCache
	nodes     nodeCache
	identify  sync.Mutex
	uid       *string
}

// Connect checks that the cluster answers and accepts our credentials.
func Connect(ctx context.Context, target *Target) (*Client, error) {
	c, err := newClient(target)
	if err != nil {
		return nil, unusable(err)
	}
	if err = logIn(ctx, c); err == nil {
		_, err = c.Catalog(ctx)
	}
	switch {
	case err == nil:
		return c, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case isLoginFailure(err):
		return nil, fmt.Errorf("logging in to the cluster at %s: %w", c.Server, withoutURL(err))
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
	probe, cancel := WithTimeout(withoutRedial(ctx), probeTimeout)
	defer cancel()
	body, err := c.Typed.Discovery().RESTClient().Get().AbsPath("/version").Do(probe).Raw()
	if errors.Is(err, context.Canceled) {
		// HTTP/2 doesn't pass on why a request was cancelled.
		err = cmp.Or(context.Cause(probe), err)
	}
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
	transport, err := newTransport(config, target.oidc)
	if err != nil {
		return nil, err
	}
	c := &Client{Server: target.Server(), config: config, transport: transport, clock: clock{next: transport}}
	httpClient := &http.Client{Transport: readOnly{&c.clock}}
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

// ErrReadOnly is what a write through a Client gets.
var ErrReadOnly = errors.New("this client only reads")

type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, ErrReadOnly
	}
	return r.next.RoundTrip(request)
}

// withoutURL leaves out the request that happened to meet an error.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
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
