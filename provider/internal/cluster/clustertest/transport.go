package clustertest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// transport answers HTTP requests from a Server.
type transport struct{ *Server }

var errNoSuchPath = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Request: request}
	response.Header.Set("Date", t.Now().UTC().Format(http.TimeFormat))
	answer, err := t.route(request)
	var refusal apierrors.APIStatus
	if errors.As(err, &refusal) {
		status := refusal.Status()
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		response.StatusCode = int(status.Code)
		if seconds, delays := apierrors.SuggestsClientDelay(err); delays {
			response.Header.Set("Retry-After", strconv.Itoa(seconds))
		}
		answer = status
	} else if err != nil {
		return nil, err
	}
	if stream, isStream := answer.(io.ReadCloser); isStream {
		response.Body = stream
		return response, nil
	}
	body, err := json.Marshal(answer)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

func (t transport) route(request *http.Request) (any, error) {
	t.mu.Lock()
	apis := t.store.apis()
	if request.URL.Path == "/apis" {
		t.discoveries++
	}
	t.mu.Unlock()
	switch request.URL.Path {
	case "/version":
		return version.Info{Major: "1", Minor: "37", GitVersion: "v1.37.0"}, nil
	case "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}, nil
	case "/apis":
		return groupsOf(apis), nil
	case "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews":
		return t.review(request)
	}
	// The core group has no name.
	parts := strings.Split(strings.Replace(request.URL.Path, "/api/", "/apis//", 1), "/")[1:]
	if len(parts) < 3 {
		return nil, errNoSuchPath
	}
	served := schema.GroupVersion{Group: parts[1], Version: parts[2]}
	parts = parts[3:]
	if len(parts) == 0 {
		return resourcesOf(apis, served), nil
	}
	var key object.Key
	if len(parts) > 2 && parts[0] == "namespaces" {
		key.Namespace = parts[1]
		parts = parts[2:]
	}
	if len(parts) == 3 && parts[2] == "log" {
		return t.log(request, object.Key{GroupKind: object.Pod, Namespace: key.Namespace, Name: parts[1]})
	}
	i := slices.IndexFunc(apis, func(api kube.API) bool { return api.GVR() == served.WithResource(parts[0]) })
	if i < 0 || len(parts) > 2 {
		return nil, errNoSuchPath
	}
	key.GroupKind = apis[i].GroupKind()
	key.Name = strings.Join(parts[1:], "")
	return t.serve(request, apis[i], key)
}

func (t transport) serve(request *http.Request, api kube.API, key object.Key) (any, error) {
	r, err := parse(request, key)
	if err == nil {
		err = t.intercept(r)
	}
	if err != nil {
		return nil, err
	}
	if r.Verb == "list" || r.Verb == "watch" {
		return t.collection(request, api, r)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	stored, err := t.store.serve(r, api.GVR().GroupResource())
	if err != nil {
		return nil, err
	}
	if r.Verb != "get" && !r.DryRun {
		t.writes = append(t.writes, r.String())
	}
	return asAccepted(request, stored), nil
}

var verbs = map[string]string{http.MethodGet: "get", http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete"}

func parse(request *http.Request, key object.Key) (Request, error) {
	body, err := jsonBody(request)
	if err != nil {
		return Request{}, err
	}
	var sent struct {
		Metadata struct{ Name string }
		DryRun   []string
	}
	_ = json.Unmarshal(body, &sent) // Not every request has an object or options.
	query := request.URL.Query()
	r := Request{Verb: verbs[request.Method], Key: key, Body: body, DryRun: query.Has("dryRun") || len(sent.DryRun) > 0}
	r.Key.Name = cmp.Or(key.Name, sent.Metadata.Name)
	if query.Has("watch") {
		r.Verb = "watch"
	} else if r.Verb == "get" && key.Name == "" {
		r.Verb = "list"
	}
	return r, nil
}

func jsonBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil || request.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
		return body, err
	}
	typed, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil {
		return nil, err
	}
	typed.GetObjectKind().SetGroupVersionKind(*kind)
	return json.Marshal(typed)
}

func wantsMetadata(request *http.Request) bool {
	return strings.Contains(request.Header.Get("Accept"), "as=PartialObjectMetadata")
}

func asAccepted(request *http.Request, o *unstructured.Unstructured) map[string]any {
	if wantsMetadata(request) {
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": o.Object["metadata"]}
	}
	return o.Object
}
