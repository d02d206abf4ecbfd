package provider

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/apply"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

const kubernetesRelease = "kubernetes:helm.sh/v3:Release"

// kubernetesLink models a resource of pulumi-kubernetes, or returns nil for one that shows nothing.
// Their outputs don't say which cluster they are on, so it is taken to be ours.
func (h *provider) kubernetesLink(urn resource.URN, outputs property.Map) *link {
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
	l := &link{urn: urn}
	dependency := model.Dependency{Name: urn.Name(), Objects: model.Fixed(snapshot)}
	if key := object.KeyOf(u); key.GroupKind == object.CRD {
		crds := []object.Object{{Unstructured: snapshot.Get(key)}}
		dependency = model.FromCRDs(urn.Name(), crds)
		dependency.Incomplete = at(outputs, "spec", "versions").HasComputed()
		// Only what the API server leaves as it is, so that a preview and an update agree.
		var schemas []any
		for _, version := range object.Items(content, "spec", "versions") {
			schemas = append(schemas, version["schema"])
		}
		l.awaited, l.unsure = model.APINames(crds), dependency.Incomplete
		l.digest = object.Digest(l.awaited, schemas)
	}
	l.describe = pendingInPreview(dependency)
	return l
}

// helmLink models a Release of pulumi-kubernetes by rendering its inputs, which have our names.
func (h *provider) helmLink(urn resource.URN, outputs property.Map) *link {
	raw := map[string]property.Value{}
	for _, name := range []string{"chart", "version", "devel", "dependencyUpdate", "repositoryOpts", "name", "namespace", "values", "valueYamlFiles", "skipCrds"} {
		raw[name] = outputs.Get(name)
	}
	in, _ := decodeInputs(property.NewMap(raw))
	in.CRDPolicy.Upgrade = apply.Never
	l := &link{urn: urn, unsure: in.chartUnknown() || in.unknown("values")}
	l.digest = object.Digest(in.Version, textAt(outputs, "checksum"), in.SkipCRDs, known(withoutSecrets(in.raw.Get("values"))))

	var once sync.Once
	rendered := model.Dependency{Name: urn.Name(), Release: in.release(), Pending: true, Incomplete: true}
	l.describe = func(ctx context.Context, base model.Base, preview bool) model.Dependency {
		if !preview {
			return model.Dependency{Name: urn.Name()}
		}
		in.noteSecrets(ctx)
		once.Do(func() {
			quiet := report.Muted(ctx)
			if d := h.sketch(quiet, in, model.New(base, nil)); d != nil {
				snapshot := d.Snapshot(quiet)
				if known(outputs.Get("createNamespace")) == true {
					snapshot.Add(object.Key{GroupKind: object.Namespace, Name: in.Namespace}.Stub().Unstructured)
				}
				rendered.CRDs, rendered.APIs = d.Provides()
				rendered.Objects, rendered.Incomplete = model.Fixed(snapshot), false
			}
		})
		return rendered
	}
	return l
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
