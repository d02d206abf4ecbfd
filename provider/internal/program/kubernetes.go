package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// lender is a provider of pulumi-kubernetes among a Chart's `provider` and `providers`, or else the stack's default one.
type lender struct {
	// urn is empty for the default one.
	urn      resource.URN
	settings property.Map
}

func (l *lender) String() string {
	if l.urn == "" {
		return "the stack's kubernetes: config"
	}
	return "the kubernetes provider " + l.urn.Name()
}

func (h *provider) lenderOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (*lender, error) {
	reference, err := h.peerReference(ctx, m, request)
	if err != nil {
		return nil, err
	}
	end := strings.LastIndex(reference, resource.URNNameDelimiter)
	if end < 0 {
		return h.defaultLender(request), nil
	}
	l := &lender{urn: resource.URN(reference[:end])}
	l.settings, err = m.outputsOf(ctx, l.urn)
	return l, err
}

// defaultLender is nil unless the stack's kubernetes: config chooses a cluster, and helmchain's own settings don't.
func (h *provider) defaultLender(request *rpc.ConstructRequest) *lender {
	var settings property.Map
	for _, name := range []string{"kubeconfig", "context", "cluster", "namespace"} {
		key := peerPackage + ":" + name
		if text, set := request.GetConfig()[key]; set {
			settings = settings.Set(name, property.New(text).WithSecret(slices.Contains(request.GetConfigSecretKeys(), key)))
		}
	}
	if settings.Delete("namespace").Len() == 0 || h.config.Kube.Kubeconfig+h.config.Kube.Context != "" {
		return nil
	}
	return &lender{settings: settings}
}

// offer returns the settings that choose its cluster, or nil if it has none.
func (l *lender) offer() (offered *spec.Borrowed, unknown bool) {
	if l == nil {
		return nil, false
	}
	settings := withKubeconfigAsText(l.settings)
	b := spec.Borrowed{Kubeconfig: textAt(settings, "kubeconfig"), Context: textAt(settings, "context"), Cluster: textAt(settings, "cluster")}
	unknown = slices.ContainsFunc([]string{"kubeconfig", "context", "cluster"}, func(name string) bool { return settings.Get(name).IsComputed() })
	if unknown || b == (spec.Borrowed{}) {
		return nil, unknown
	}
	return &b, false
}

// settleCluster gives a Release the settings of its Chart's lender. Diff and Create see to it that those move no release unasked.
func (h *provider) settleCluster(ctx context.Context, urn resource.URN, in *inputs) error {
	n := h.note(urn)
	offered, unknown := n.lender.offer()
	in.borrow(nil)
	switch isNew := n.previous == nil && n.previousInputs == nil; {
	case n.lender == nil:
	case h.hasOwnKubeconfig(in):
		if n.lender.urn != "" && h.leadsElsewhere(offered, h.connectionOf(urn, in)) {
			log.Warn(ctx, "%s leads to another address than helmchain's kubeconfig, which is the one that counts", n.lender)
		}
	case unknown:
		n.origin = string(n.lender.urn)
		in.raw = in.raw.Set(spec.BorrowedInput, unknownValue)
		in.unknowns[&in.Borrowed] = true
	case isNew && textAt(n.lender.settings, "renderYamlToDirectory") != "":
		return fmt.Errorf("%s renders YAML and has no cluster, and a Helm release needs one: set `kubeconfig`, or take the provider out", n.lender)
	case isBlank(n.lender.settings.Get("kubeconfig")):
		return fmt.Errorf("the kubeconfig of %s is empty: leave it unset to use the default one", n.lender)
	default:
		if h.config.Kube.Context != "" && h.leadsElsewhere(offered, h.connectionOf(urn, in)) {
			log.Warn(ctx, "this release goes where %s leads, which is another address than that of helmchain's context. "+
				"Set helmchain's `kubeconfig` too if that is to count", n.lender)
		}
		in.borrow(offered)
	}
	return nil
}

// leadsElsewhere is false if there are no such settings, or if either address is not at hand.
func (h *provider) leadsElsewhere(settings *spec.Borrowed, own *kube.Connection) bool {
	if settings == nil {
		return false
	}
	theirs := h.borrowedConnection(settings).Server()
	return theirs != "" && own.Server() != "" && theirs != own.Server()
}

func (h *provider) hasOwnKubeconfig(in *inputs) bool {
	return in.Kubeconfig != "" || in.unknown(&in.Kubeconfig) || h.config.Kube.Kubeconfig != ""
}

func (in *inputs) borrow(b *spec.Borrowed) {
	in.Borrowed = b
	in.unknowns[&in.Borrowed] = false
	if in.raw = in.raw.Delete(spec.BorrowedInput); b != nil {
		in.raw = in.raw.Set(spec.BorrowedInput, toProperty(b).WithSecret(true))
	}
}

func (h *provider) borrowedConnection(b *spec.Borrowed) *kube.Connection {
	return h.connectionOf("", &inputs{Inputs: spec.Inputs{Borrowed: b}})
}

// lentNamespace is the default namespace of a Chart's lender, if that has a say.
func (h *provider) lentNamespace(urn resource.URN, in *inputs) property.Value {
	switch l := h.note(urn).lender; {
	case l == nil || h.hasOwnKubeconfig(in):
	case l.settings.Get("namespace").IsComputed() || textAt(l.settings, "namespace") != "":
		return l.settings.Get("namespace")
	case in.unknown(&in.Borrowed) && h.config.Namespace == "":
		// It is that of the context.
		return unknownValue
	}
	return property.Value{}
}

// destination words where a release goes, for a preview.
func (r *resourceCall) destination() string {
	text := r.connection.Describe()
	if r.hasSecretContext() {
		text = "a context whose name is secret"
	}
	if l := r.note.lender; l != nil && (r.in.Borrowed != nil || r.in.unknown(&r.in.Borrowed)) {
		text += ", from " + l.String()
	}
	return text
}

func (r *resourceCall) hasSecretContext() bool {
	if r.in.Borrowed != nil {
		return r.note.lender != nil && r.note.lender.settings.Get("context").Secret()
	}
	return r.in.Kubeconfig == "" && r.h.secretContext
}
