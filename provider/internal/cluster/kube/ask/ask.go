// Package ask puts questions to an API server that take a POST or a PATCH, and store nothing: dry runs, and reviews of
// the caller's own rights. A preview may use it.
package ask

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/merge"
)

// Client asks one cluster, for all of a provider's releases.
type Client struct {
	dynamic        dynamic.Interface
	authorization  authorization.AuthorizationV1Interface
	authentication authentication.AuthenticationV1Interface

	mu      sync.Mutex
	isAdmin *bool
	// granted holds the rights that were confirmed. A refusal is not kept, since a dependency may yet grant the right.
	granted sync.Map
}

// clients holds the Client for each kube.Client.
var clients memo.Map[*kube.Client, *Client]

// Of returns the client that asks the cluster that reader reads.
func Of(reader *kube.Client) (*Client, error) {
	return clients.Try(reader, func() (*Client, error) { return newClient(reader) })
}

func newClient(reader *kube.Client) (*Client, error) {
	config := reader.Config()
	config.WarningHandlerWithContext = collector{}
	c := &Client{}
	httpClient := &http.Client{Transport: storesNothing{kube.Transport(reader)}}
	var err error
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.authorization, err = authorization.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	c.authentication, err = authentication.NewForConfigAndClient(config, httpClient)
	return c, err
}

var errWouldStore = errors.New("this client sends nothing that a server would store")

type storesNothing struct{ next http.RoundTripper }

var reviews = []string{
	"/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
	"/apis/authentication.k8s.io/v1/selfsubjectreviews",
}

func (s storesNothing) RoundTrip(request *http.Request) (*http.Response, error) {
	isReview := slices.ContainsFunc(reviews, func(path string) bool { return strings.HasSuffix(request.URL.Path, path) })
	isDry := request.URL.Query().Get("dryRun") == metav1.DryRunAll
	if request.Method == http.MethodPost && (isReview || isDry) || request.Method == http.MethodPatch && isDry {
		return s.next.RoundTrip(request)
	}
	return nil, errWouldStore
}

// collector adds the server's warnings to the list in a request's context.
type collector struct{}

func (collector) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warnings, ok := ctx.Value(collector{}).(*[]string); ok {
		*warnings = append(*warnings, text)
	}
}

// Accepted is the server's answer to a dry run that it has not refused.
type Accepted struct {
	// Object is what it would have stored, with its defaults and mutations.
	Object   object.Object
	Warnings []string
}

// DryRun sends the request that would create an object, or update live to it.
func (c *Client) DryRun(ctx context.Context, api kube.API, wanted object.Object, live *unstructured.Unstructured) (answer Accepted, err error) {
	ctx = context.WithValue(ctx, collector{}, &answer.Warnings)
	answer.Object.Source = wanted.Source
	resource := c.dynamic.Resource(api.GVR()).Namespace(api.Scope(wanted.GetNamespace()))
	dry := []string{metav1.DryRunAll}
	if live == nil {
		answer.Object.Unstructured, err = resource.Create(ctx, wanted.Unstructured, metav1.CreateOptions{DryRun: dry, FieldManager: object.FieldManager})
		return answer, err
	}
	patch, err := json.Marshal(merge.Patch(live.Object, wanted.Object))
	if err == nil {
		options := metav1.PatchOptions{DryRun: dry, FieldManager: object.FieldManager}
		answer.Object.Unstructured, err = resource.Patch(ctx, wanted.GetName(), types.MergePatchType, patch, options)
	}
	return answer, err
}

// ToWrite returns the right that DryRun needs.
func ToWrite(api kube.API, wanted object.Object, live *unstructured.Unstructured) Right {
	right := Right{Verb: "create", Group: api.Group, Resource: api.Resource, Namespace: api.Scope(wanted.GetNamespace())}
	if live != nil {
		right.Verb = "patch"
		right.Name = wanted.GetName()
	}
	return right
}

// Right is leave to do one thing. One with no name is for all objects of its resource.
type Right struct{ Verb, Group, Resource, Namespace, Name string }

// IsAdmin reports whether the credentials may do anything anywhere. It asks once.
func (c *Client) IsAdmin(ctx context.Context) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isAdmin == nil {
		allowed, err := c.review(ctx, Right{Verb: "*", Group: "*", Resource: "*"})
		if err != nil {
			return false, err
		}
		c.isAdmin = &allowed
	}
	return *c.isAdmin, nil
}

// May reports whether the credentials have a right.
func (c *Client) May(ctx context.Context, right Right) (bool, error) {
	if admin, err := c.IsAdmin(ctx); admin || err != nil {
		return admin, err
	}
	if _, granted := c.granted.Load(right); granted {
		return true, nil
	}
	allowed, err := c.review(ctx, right)
	if allowed {
		c.granted.Store(right, true)
	}
	return allowed, err
}

func (c *Client) review(ctx context.Context, right Right) (bool, error) {
	answer, err := c.authorization.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: right.Verb, Group: right.Group, Resource: right.Resource, Namespace: right.Namespace, Name: right.Name,
		}},
	}, metav1.CreateOptions{})
	return err == nil && answer.Status.Allowed, err
}

// Rules returns what RBAC grants the credentials in a namespace, or with none in the whole cluster.
func (c *Client) Rules(ctx context.Context, namespace string) (authorizationv1.SubjectRulesReviewStatus, error) {
	if namespace == "" {
		// The review needs a namespace, and none can have this name.
		namespace = "no.namespace"
	}
	answer, err := c.authorization.SelfSubjectRulesReviews().Create(ctx, &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace},
	}, metav1.CreateOptions{})
	if err != nil {
		return authorizationv1.SubjectRulesReviewStatus{}, err
	}
	return answer.Status, nil
}

// Who returns the user that the credentials stand for.
func (c *Client) Who(ctx context.Context) (authenticationv1.UserInfo, error) {
	answer, err := c.authentication.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return authenticationv1.UserInfo{}, err
	}
	return answer.Status.UserInfo, nil
}
