package provider

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/program/journal"
	"github.com/helmchain/pulumi-helmchain/provider/internal/release/dependency"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Helm's limit, which leaves room for suffixes within Kubernetes' 63 characters.
const longestReleaseName = 53

// check validates a Release's inputs, settles its name, and adds what sums up its chart and its dependencies.
// For a Chart, Construct has already fetched the chart, so that checks, which run one at a time, don't wait on it.
func (h *provider) check(ctx context.Context, request p.CheckRequest) (response p.CheckResponse, err error) {
	ctx, end := h.beginFor(ctx, request.Urn, false)
	defer end(&err)
	if h.note(request.Urn).imported && request.Inputs.Equals(request.State) {
		// `pulumi import` checks what Read has just made up, and a record doesn't say where its chart is to be found.
		return p.CheckResponse{Inputs: request.Inputs}, nil
	}
	h.note(request.Urn).called = true
	given := markCredentials(h.asDeclared(request.Urn, request.Inputs, request.State))
	in, failures := decodeInputs(given)
	d := decoder{failures: failures}
	if len(failures) == 0 {
		n := h.note(request.Urn)
		// For a replacement the engine checks again, without the old inputs.
		if n.creating = request.State.Len() == 0; !n.creating {
			n.previousInputs, _ = decodeInputs(request.State)
		} else if n.previous == nil {
			// It also withholds the state of a resource that --replace names.
			n.previous, n.stackRead = h.storedState(ctx, request.Urn)
		}
		in.hideSecrets(ctx)
		if err := h.settleCluster(ctx, request.Urn, in); err != nil {
			d.fail("", "%v", err)
		}
		h.settleHelm(in)
		h.settleName(&d, request.Urn, in)
		h.summarize(ctx, &d, request.Urn, in)
		n.inputs = in
		h.enter(request.Urn)
	}
	if len(d.failures) == 0 {
		r := h.call(request.Urn, in, nil)
		if err = r.requireCluster(ctx); err == nil {
			err = r.guardReplacement(ctx)
		}
		if err == nil && h.config.PolicyObjects {
			h.call(request.Urn, in, nil).showToPolicies(ctx)
		}
	}
	if len(d.failures) == 0 && err == nil {
		return p.CheckResponse{Inputs: h.forState(ctx, request.Urn, in, request.State)}, nil
	}
	h.noteFailure(request.Urn)
	// Outside a preview the engine would complain of an unknown among the added inputs, and drop the failures.
	in.raw = given
	if failure := asError(d.failures); failure != nil {
		h.note(request.Urn).hear(nil, log.Clean(ctx, failure.Error()))
	}
	return p.CheckResponse{Inputs: shieldInputs(in.raw), Failures: withoutSecretsIn(ctx, in.fields, d.failures)}, err
}

// requireCluster fails a preview that must have a cluster, even when nothing has changed.
func (r *resourceCall) requireCluster(ctx context.Context) (err error) {
	if r.note.preview && r.h.config.PreviewMode == kube.AlwaysConnect && !r.connection.IsUnknown() {
		_, err = r.connect(ctx, true)
	}
	return err
}

// enter tells the run of a resource that has been checked, and notes in its inputs where it stands in the program.
func (h *provider) enter(urn resource.URN) {
	n := h.note(urn)
	in := n.inputs
	n.member = journal.Member{Resource: object.Digest(urn), Name: urn.Name(), Release: in.Release, ProtectData: in.ProtectData}
	h.run.Enter(n.member)
	if in.raw = in.raw.Set(providerInput, h.providerMark()).Delete(parentInput); n.parent != "" {
		in.raw = in.raw.Set(parentInput, property.New(n.parent))
	}
}

// withoutSecretsIn removes secrets from failures. The engine quotes the unchecked value of a failure's property,
// so one that may hold a credential, or that is misspelt, is named in the reason alone.
func withoutSecretsIn(ctx context.Context, fields []spec.Field, failures []p.CheckFailure) []p.CheckFailure {
	for i, failure := range failures {
		failures[i].Reason = printable(ctx, failure.Reason)
		name := tree.Top(failure.Property)
		if !slices.ContainsFunc(fields, func(f spec.Field) bool { return f.Name == name && !f.Confidential }) {
			failures[i].Property = ""
		}
	}
	return failures
}

var urlWithLogin = regexp.MustCompile(`://[^/]*@`)

func markCredentials(raw property.Map) property.Map {
	raw = markSecrets(new(spec.Inputs).Fields(), withKubeconfigAsText(raw))
	if urlWithLogin.MatchString(textAt(raw, "chart")) {
		raw = raw.Set("chart", raw.Get("chart").WithSecret(true))
	}
	if objects, given := raw.GetOk("objects"); given {
		raw = raw.Set("objects", markSecretData(objects))
	}
	key := at(raw, "repositoryOpts", "keyFile")
	if urlWithLogin.MatchString(textAt(raw, "repositoryOpts", "repo")) || key.IsAsset() && key.AsAsset().Text != "" {
		raw = raw.Set("repositoryOpts", raw.Get("repositoryOpts").WithSecret(true))
	}
	return raw
}

// settleName fills in the release's name and namespace. A default sticks to the one in the state.
func (h *provider) settleName(d *decoder, urn resource.URN, in *inputs) {
	var held object.Release
	if n := h.note(urn); n.previousInputs != nil {
		held = n.previousInputs.Release
	} else if n.previous != nil {
		held = n.previous.Status.Release()
	}
	connection, release := h.connectionOf(urn, in), &in.Release
	if release.Name == "" && !in.unknown(&release.Name) {
		release.Name = cmp.Or(held.Name, urn.Name())
		in.raw = in.raw.Set("name", property.New(release.Name))
	}
	lent := h.lentNamespace(urn, in)
	if release.Namespace+held.Namespace == "" && lent.IsComputed() {
		in.unknowns[&release.Namespace] = true
		in.raw = in.raw.Set("namespace", unknownValue)
	}
	if release.Namespace == "" && !in.unknown(&release.Namespace) {
		lentText, _ := known(lent).(string)
		release.Namespace = cmp.Or(held.Namespace, lentText, h.config.Namespace)
		if release.Namespace == "" {
			release.Namespace = "default"
			if target, err := connection.Target(); err == nil {
				release.Namespace = target.Namespace
			}
		}
		in.raw = in.raw.Set("namespace", property.New(release.Namespace))
	}
	if !in.unknown(&release.Name) && (len(release.Name) > longestReleaseName || len(validation.IsDNS1123Subdomain(release.Name)) > 0) {
		d.fail("name", "%q can't name a Helm release: set `name` to at most %d lowercase letters, digits, '-' and '.'", release.Name, longestReleaseName)
	}
	if problems := validation.IsDNS1123Label(release.Namespace); !in.unknown(&release.Namespace) && len(problems) > 0 {
		d.fail("namespace", "%q can't name a namespace: %s", release.Namespace, strings.Join(problems, "; "))
	}
	if !in.nameUnknown() {
		if holder := h.holders.get(heldRelease{connection.Key, *release}, func() resource.URN { return urn }); holder != urn {
			d.fail("name", "release %s is also the release of %s: give one of them another `name`", release, holder)
		}
	}
}

// summarize adds the inputs that sum up the chart and the dependencies.
func (h *provider) summarize(ctx context.Context, d *decoder, urn resource.URN, in *inputs) {
	values, err := in.values()
	if err == nil {
		_, err = values.Merged()
	}
	if err != nil {
		d.fail("values", "%v", err)
	}
	if _, err := in.declared(); err != nil {
		d.fail("providesCrds", "%v", err)
	}
	digest, version := unknownValue, unknownValue
	chart, err := h.checkChart(ctx, in, h.note(urn).deployed())
	if err != nil {
		d.fail("chart", "%v", err)
	} else if chart != nil {
		digest, version = property.New(chart.Digest), property.New(chart.Version)
	}
	in.raw = in.raw.Set(chartDigest, digest).Set(chartVersion, version).Delete(dependencyAPIs, dependencySchemas, postRendererDigest, renderedObjects)

	expected, err := in.expectation()
	if err != nil {
		d.fail("expectedCrds", "%v", err)
	} else if sum := dependency.Sum(append(dependency.Closure(h.note(urn).links), expected)); sum.Unknown {
		in.raw = in.raw.Set(dependencyAPIs, unknownValue).Set(dependencySchemas, unknownValue)
	} else if sum.Digest != "" {
		in.raw = in.raw.Set(dependencyAPIs, property.New(sum.Digest).WithSecret(sum.Secret))
		if sum.Schemas != "" {
			in.raw = in.raw.Set(dependencySchemas, property.New(sum.Schemas).WithSecret(sum.Secret))
		}
	}
}
