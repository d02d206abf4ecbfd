package provider

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/internal/source"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Helm's limit, which leaves room for suffixes within Kubernetes' 63 characters.
const longestReleaseName = 53

// check validates a Release's inputs, settles its name, and adds what sums up its chart and its dependencies.
// For a Chart, Construct has already fetched the chart, so that checks, which run one at a time, don't wait on it.
func (h *provider) check(ctx context.Context, request p.CheckRequest) (response p.CheckResponse, err error) {
	ctx, end := h.begin(ctx)
	defer end(&err)
	in, failures := decodeInputs(markCredentials(request.Inputs))
	d := decoder{failures: failures}
	if len(failures) == 0 {
		in.noteSecrets(ctx)
		h.settleName(&d, request, in)
		h.summarize(ctx, &d, request.Urn, in)
		h.run.note(request.Urn).inputs = in
		h.run.sight(in.release())
	}
	return p.CheckResponse{Inputs: in.raw, Failures: discreet(ctx, d.failures)}, nil
}

// discreet removes secrets from failures. The engine quotes the unchecked value of a failure's property,
// so one that may hold a credential is named in the reason alone.
func discreet(ctx context.Context, failures []p.CheckFailure) []p.CheckFailure {
	for i, failure := range failures {
		failures[i].Reason = report.Secrets(ctx).Clean(failure.Reason)
		for _, prefix := range []string{"chart", "value", "repo", "kube", "expectedCrds"} {
			if strings.HasPrefix(failure.Property, prefix) {
				failures[i].Property = ""
			}
		}
	}
	return failures
}

var urlWithLogin = regexp.MustCompile(`://[^/]*@`)

func markCredentials(raw property.Map) property.Map {
	raw = markSecrets(spec.Inputs, raw)
	if urlWithLogin.MatchString(textAt(raw, "chart")) {
		raw = raw.Set("chart", raw.Get("chart").WithSecret(true))
	}
	key := at(raw, "repositoryOpts", "keyFile")
	if urlWithLogin.MatchString(textAt(raw, "repositoryOpts", "repo")) || key.IsAsset() && key.AsAsset().Text != "" {
		raw = raw.Set("repositoryOpts", raw.Get("repositoryOpts").WithSecret(true))
	}
	return raw
}

// noteSecrets keeps the secret inputs out of ctx's messages. Values files are added when they are read.
func (in *inputs) noteSecrets(ctx context.Context) {
	var visit func(v property.Value, secret bool)
	visit = func(v property.Value, secret bool) {
		switch secret = secret || v.Secret(); {
		case v.IsString() && secret:
			report.Secrets(ctx).Add(v.AsString())
		case v.IsMap():
			for _, item := range v.AsMap().All {
				visit(item, secret)
			}
		case v.IsArray():
			for _, item := range v.AsArray().All {
				visit(item, secret)
			}
		}
	}
	// A kubeconfig is never quoted, and its path and address are needed in messages. A release's name is in its ID.
	visit(property.New(in.raw.Delete("kubeconfig", "name", "namespace")), false)
}

// settleName fills in the release's name and namespace. A default sticks to the one in the state.
func (h *provider) settleName(d *decoder, request p.CheckRequest, in *inputs) {
	n := h.run.note(request.Urn)
	// For a replacement the engine checks again, without the old inputs.
	if request.State.Len() > 0 {
		n.held = object.Release{Namespace: textAt(request.State, "namespace"), Name: textAt(request.State, "name")}
	}
	site := h.siteOf(request.Urn, in)
	if n.autoNamed = in.Name == "" && !in.unknown("name"); n.autoNamed {
		in.Name = cmp.Or(n.held.Name, request.Urn.Name())
		in.raw = in.raw.Set("name", property.New(in.Name))
	}
	if in.Namespace == "" && !in.unknown("namespace") {
		in.Namespace = cmp.Or(n.held.Namespace, h.config.Namespace)
		if in.Namespace == "" {
			in.Namespace = "default"
			if target, err := site.target(); err == nil {
				in.Namespace = target.Namespace
			}
		}
		in.raw = in.raw.Set("namespace", property.New(in.Namespace))
	}
	if !in.unknown("name") && (len(in.Name) > longestReleaseName || len(validation.IsDNS1123Subdomain(in.Name)) > 0) {
		d.fail("name", "%q can't name a Helm release: set `name` to at most %d lowercase letters, digits, '-' and '.'", in.Name, longestReleaseName)
	}
	if problems := validation.IsDNS1123Label(in.Namespace); !in.unknown("namespace") && len(problems) > 0 {
		d.fail("namespace", "%q can't name a namespace: %s", in.Namespace, strings.Join(problems, "; "))
	}
	if !in.unknown("name", "namespace") {
		holder := h.run.holders.get(onSite[object.Release]{site.key, in.release()}, func() resource.URN { return request.Urn })
		if holder != request.Urn {
			d.fail("name", "release %s is also the release of %s: give one of them another `name`", in.release(), holder)
		}
	}
}

func (h *provider) summarize(ctx context.Context, d *decoder, urn resource.URN, in *inputs) {
	values, err := in.values()
	if err == nil {
		_, err = values.Merged()
	}
	if err != nil {
		d.fail("values", "%v", err)
	}
	digest, version := unknownValue, unknownValue
	if chart, err := h.fetch(ctx, in); err != nil {
		d.fail("chart", "%v", err)
	} else if chart != nil {
		digest, version = property.New(chart.Digest), property.New(chart.Version)
	}
	in.raw = in.raw.Set(chartDigest, digest).Set(chartVersion, version).Delete(dependencyAPIs)

	expected, err := in.expectation()
	if err != nil {
		d.fail("expectedCrds", "%v", err)
	} else if apis := digestOf(append(closure(h.run.note(urn).links), expected)); !apis.IsNull() {
		in.raw = in.raw.Set(dependencyAPIs, apis)
	}
}

// fetch returns the chart, or nil if it takes an input that is not known yet.
func (h *provider) fetch(ctx context.Context, in *inputs) (*source.Chart, error) {
	if in.chartUnknown() {
		return nil, nil
	}
	from, err := in.source()
	if err != nil {
		return nil, err
	}
	chart, err := h.fetcher.Fetch(ctx, from)
	if err != nil && in.unknown("repositoryOpts", "keyring", "plainHttp") {
		return nil, nil
	}
	return chart, err
}
