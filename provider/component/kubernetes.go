package provider

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const kubernetesRelease = "kubernetes:helm.sh/v3:Release"

// kubernetesLink models a resource of pulumi-kubernetes, or returns nil for one that shows nothing.
// Their outputs don't say which cluster they are on, so it is taken to be ours.
func (h *provider) kubernetesLink(urn resource.URN, outputs property.Map) *dependency.Link {
	if urn.Type() == kubernetesRelease {
		return h.helmLink(urn, outputs)
	}
	content, _ := known(property.New(outputs.Delete("__inputs", "__initialApiVersion", "__fieldManager", "status"))).(map[string]any)
	u := &unstructured.Unstructured{Object: content}
	if u.GetKind() == "" || u.GetName() == "" {
		return nil
	}
	snapshot := model.Snapshot{}
	snapshot.Add(u)
	l := &dependency.Link{ID: string(urn), Changes: property.New(outputs).HasComputed()}
	declared, _ := known(outputs.Get("__inputs")).(map[string]any)
	l.Planned = map[object.Key]export.Planned{object.KeyOf(u): {
		Declared: object.Object{Unstructured: &unstructured.Unstructured{Object: declared}}, Stored: object.Object{Unstructured: u},
	}}
	d := model.Dependency{Name: urn.Name(), Objects: model.Fixed(snapshot)}
	if property.New(outputs.Delete("status")).HasComputed() {
		d.UnknownFields = diff.Fields{object.KeyOf(u).ID(): {""}}
	}
	if key := object.KeyOf(u); key.GroupKind == object.CRD {
		crds := []object.Object{{Unstructured: snapshot.Get(key)}}
		d = model.FromCRDs(urn.Name(), crds)
		d.UnknownAPIs = at(outputs, "spec", "versions").HasComputed()
		// Only what the API server leaves as it is, so that a preview and an update agree.
		var schemas []any
		for _, version := range object.Items(content, "spec", "versions") {
			schemas = append(schemas, version["schema"])
		}
		l.Awaited, l.Unknown = model.APINames(crds), d.UnknownAPIs
		l.Digest = object.Digest(l.Awaited, schemas)
		l.Schemas, l.Kinds = l.Digest, append(l.Kinds, object.DefinedKind(crds[0]))
	}
	l.Model, l.Declared = d, true
	return l
}

// helmLink models a Release of pulumi-kubernetes by rendering its inputs, which have our names.
func (h *provider) helmLink(urn resource.URN, outputs property.Map) *dependency.Link {
	raw := map[string]property.Value{}
	for _, f := range new(spec.Inputs).Fields() {
		if f.InPeer {
			raw[f.Name] = outputs.Get(f.Name)
		}
	}
	in, _ := decodeInputs(property.NewMap(raw))
	in.Policy.CRDs.Upgrade = plan.Never
	values, err := in.values()
	chart := &dependency.Chart{Peer: true, Source: h.ref(in), Input: in.draft(nil, values)}
	chart.Source.Err = cmp.Or(chart.Source.Err, err)
	chart.Secrets, _ = values.Secrets()
	return &dependency.Link{
		ID: string(urn), Unknown: in.chartUnknown() || in.unknown(&in.Values), Changes: property.New(outputs).HasComputed(),
		Digest: object.Digest(in.Source.Version, textAt(outputs, "checksum"), in.SkipCRDs, known(withoutSecrets(in.Values))),
		Model:  model.Dependency{Name: urn.Name(), Release: in.Release, Pending: true, UnknownAPIs: true},
		Chart:  chart,
	}
}

// withoutSecrets drops what a digest in plain state must not depend on.
func withoutSecrets(v property.Value) property.Value {
	if v.IsMap() && !v.Secret() {
		entries := map[string]property.Value{}
		for key, item := range v.AsMap().All {
			entries[key] = withoutSecrets(item)
		}
		return property.New(entries)
	}
	if v.HasSecrets() {
		return property.New(property.Null)
	}
	return v
}
