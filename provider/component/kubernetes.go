package component

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/input"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/export"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
	"github.com/helmchain/pulumi-helmchain/provider/props"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
	"github.com/helmchain/pulumi-helmchain/provider/urn"
)

// The package of pulumi-kubernetes, and its resource for a Helm release.
const (
	peerPackage = "kubernetes"
	peerRelease = peerPackage + ":helm.sh/v3:Release"
)

// objectLink models a resource of pulumi-kubernetes, or returns nil for one that shows nothing.
// Their outputs don't say which cluster they are on, so it is taken to be ours.
func objectLink(name urn.URN, outputs property.Map) *dependency.Link {
	content, _ := props.Plain(property.New(outputs.Delete("__inputs", "__initialApiVersion", "__fieldManager", "status"))).(map[string]any)
	u := &unstructured.Unstructured{Object: content}
	if u.GetKind() == "" || u.GetName() == "" {
		return nil
	}
	snapshot := model.Snapshot{}
	snapshot.Add(u)
	l := &dependency.Link{ID: string(name), Declared: true, Changes: property.New(outputs).HasComputed()}
	declared, _ := props.Plain(outputs.Get("__inputs")).(map[string]any)
	l.Planned = map[object.Key]export.Planned{object.KeyOf(u): {
		Declared: object.Object{Unstructured: &unstructured.Unstructured{Object: declared}}, Stored: object.Object{Unstructured: u},
	}}
	d := model.Dependency{Name: name.Name(), Objects: model.Fixed(snapshot)}
	if property.New(outputs.Delete("status")).HasComputed() {
		d.UnknownFields = diff.Fields{object.KeyOf(u).ID(): {""}}
	}
	if key := object.KeyOf(u); key.GroupKind == object.CRD {
		crds := []object.Object{{Unstructured: snapshot.Get(key)}}
		d = model.FromCRDs(name.Name(), crds)
		d.UnknownAPIs = props.At(outputs, "spec", "versions").HasComputed()
		// Only what the API server leaves as it is, so that a preview and an update agree.
		var schemas []any
		for _, version := range object.Items(content, "spec", "versions") {
			schemas = append(schemas, version["schema"])
		}
		l.Awaited = model.APINames(crds)
		l.Unknown = d.UnknownAPIs
		l.Digest = object.Digest(l.Awaited, schemas)
		l.Schemas = l.Digest
		l.Kinds = append(l.Kinds, object.DefinedKind(crds[0]))
	}
	l.Model = d
	return l
}

// peerReleaseLink models a Release of pulumi-kubernetes by rendering its inputs, which have our names.
func peerReleaseLink(name urn.URN, outputs property.Map, files input.Files) *dependency.Link {
	raw := map[string]property.Value{}
	for _, f := range new(spec.Inputs).Fields() {
		if f.InPeer {
			raw[f.Name] = outputs.Get(f.Name)
		}
	}
	in, _ := input.Decode(property.NewMap(raw), files)
	in.Policy.CRDs.Upgrade = plan.Never
	render, err := in.Render()
	chart := &dependency.Chart{Peer: true, Source: in.Chart(), Input: render, Secrets: input.Secrets(in)}
	chart.Source.Err = cmp.Or(chart.Source.Err, err)
	return &dependency.Link{
		ID: string(name), Unknown: chart.Source.Unknown || in.Unknown("values"), Changes: property.New(outputs).HasComputed(),
		Digest: object.Digest(in.Source.Version, props.Text(outputs, "checksum"), in.SkipCRDs, props.Plain(withoutSecrets(in.InlineValues))),
		Model:  model.Dependency{Name: name.Name(), Release: in.Release, Pending: true, UnknownAPIs: true},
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
