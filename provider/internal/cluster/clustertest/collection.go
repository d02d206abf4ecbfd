package clustertest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// selector picks the objects of a list or a watch.
type selector func(*unstructured.Unstructured) bool

func (t transport) collection(request *http.Request, api kube.API, r Request) (any, error) {
	byLabel, labelErr := labels.Parse(request.URL.Query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(request.URL.Query().Get("fieldSelector"))
	if err := errors.Join(labelErr, fieldErr); err != nil {
		return nil, err
	}
	selects := func(o *unstructured.Unstructured) bool {
		inScope := object.KeyOf(o).GroupKind == r.Key.GroupKind && (r.Key.Namespace == "" || r.Key.Namespace == o.GetNamespace())
		selectable := fields.Set{
			"metadata.name": o.GetName(), "type": object.Field[string](o.Object, "type"),
			"involvedObject.uid": object.Field[string](o.Object, "involvedObject", "uid"),
		}
		return inScope && byLabel.Matches(labels.Set(o.GetLabels())) && byField.Matches(selectable)
	}
	if r.Verb == "list" {
		return t.list(request, api, selects), nil
	}
	if seconds, err := strconv.Atoi(request.URL.Query().Get("timeoutSeconds")); err == nil {
		ctx, end := context.WithCancel(request.Context())
		time.AfterFunc(time.Duration(seconds)*time.Second, end)
		request = request.WithContext(ctx)
	}
	if t.buffers(r.Key.GroupKind) {
		var held bytes.Buffer
		err := t.watch(request, selects, json.NewEncoder(&held))
		return io.NopCloser(&held), err
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(t.watch(request, selects, json.NewEncoder(writer))) }()
	return reader, nil
}

func (t transport) list(request *http.Request, api kube.API, selects selector) map[string]any {
	t.mu.Lock()
	defer t.mu.Unlock()
	items := []any{}
	for _, key := range slices.SortedFunc(maps.Keys(t.store.objects), object.Compare) {
		if o := t.store.objects[key]; selects(o) {
			items = append(items, asAccepted(request, o))
		}
	}
	kind := api.GroupVersionKind
	if wantsMetadata(request) {
		kind = kube.ParseAPI("meta.k8s.io/v1/PartialObjectMetadata")
	}
	metadata := map[string]any{"resourceVersion": strconv.Itoa(len(t.store.events))}
	return map[string]any{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind + "List", "metadata": metadata, "items": items}
}

// watch sends each change since the request's resource version, until the request ends.
func (t transport) watch(request *http.Request, selects selector, stream *json.Encoder) error {
	sent, _ := strconv.Atoi(request.URL.Query().Get("resourceVersion")) // Without one, it starts from the first.
	for {
		t.mu.Lock()
		events := t.store.events[sent:]
		changed := t.store.changed
		t.mu.Unlock()
		sent += len(events)
		for _, e := range events {
			if !selects(e.object) {
				continue
			}
			if err := stream.Encode(map[string]any{"type": e.kind, "object": asAccepted(request, e.object)}); err != nil {
				return err
			}
		}
		select {
		case <-changed:
		case <-request.Context().Done():
			return nil
		}
	}
}
