package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chain"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// lender is a provider of pulumi-kubernetes among a Chart's `provider` and `providers`.
type lender struct {
	urn      resource.URN
	settings property.Map
}

func (h *provider) lenderOf(ctx context.Context, m *monitor, request *rpc.ConstructRequest) (*lender, error) {
	reference, err := h.peerReference(ctx, m, request)
	end := strings.LastIndex(reference, resource.URNNameDelimiter)
	if err != nil || end < 0 {
		return nil, err
	}
	l := &lender{urn: resource.URN(reference[:end])}
	l.settings, err = m.outputsOf(ctx, l.urn)
	return l, err
}

// defaultPeerOf returns the stack's settings for the default provider of pulumi-kubernetes, or nil if they choose no cluster.
func defaultPeerOf(request *rpc.ConstructRequest) *spec.Borrowed {
	config := request.GetConfig()
	b := spec.Borrowed{Kubeconfig: config["kubernetes:kubeconfig"], Context: config["kubernetes:context"], Cluster: config["kubernetes:cluster"]}
	if b == (spec.Borrowed{}) {
		return nil
	}
	return &b
}

// offer returns the settings that choose its cluster, or nil if it has none.
func (l *lender) offer() (offered *spec.Borrowed, unknown bool) {
	if l == nil {
		return nil, false
	}
	kubeconfig := l.settings.Get("kubeconfig")
	b := spec.Borrowed{Kubeconfig: textAt(l.settings, "kubeconfig"), Context: textAt(l.settings, "context"), Cluster: textAt(l.settings, "cluster")}
	if kubeconfig.IsMap() {
		encoded, _ := json.Marshal(known(kubeconfig)) // Plain data always encodes.
		b.Kubeconfig = string(encoded)
	}
	if unknown = kubeconfig.HasComputed() || l.settings.Get("context").IsComputed() || l.settings.Get("cluster").IsComputed(); unknown || b == (spec.Borrowed{}) {
		return nil, unknown
	}
	return &b, false
}

// settleCluster gives a Release the settings of its Chart's lender, unless those would move it.
func (h *provider) settleCluster(ctx context.Context, urn resource.URN, in *inputs) error {
	n := h.note(urn)
	offered, unknown := n.lender.offer()
	in.borrow(nil)
	if h.hasOwnKubeconfig(in) {
		if h.leadsElsewhere(offered, h.connectionOf(urn, in)) {
			report.Warn(ctx, "the kubernetes provider %s leads to another address than helmchain's kubeconfig, which is the one that counts", n.lender.urn.Name())
		}
		return nil
	}
	held := n.heldSettings()
	if n.previous == nil && n.previousInputs != nil && (offered != nil || held != nil) {
		// An older engine shows Check no outputs.
		n.previous, _ = h.storedState(ctx, urn)
	}
	switch {
	case unknown:
		n.origin = string(n.lender.urn)
		in.raw = in.raw.Set(spec.BorrowedInput, unknownValue)
		in.unknowns[&in.Borrowed] = true
	case n.previous != nil:
		in.borrow(h.stayingWith(ctx, n, offered, held))
	case n.lender != nil && textAt(n.lender.settings, "renderYamlToDirectory") != "":
		return errors.New("the kubernetes provider " + n.lender.urn.Name() + " renders YAML and has no cluster, and a Helm release needs one: set `kubeconfig`, or take the provider out")
	case n.lender != nil && isBlank(n.lender.settings.Get("kubeconfig")):
		return errors.New("the kubeconfig of the kubernetes provider " + n.lender.urn.Name() + " is empty: leave it unset to use the default one")
	case n.lender == nil && h.config.Kube.Context == "" && h.leadsElsewhere(n.defaultPeer, h.connectionOf(urn, in)):
		report.Warn(ctx, "the stack's kubernetes: config leads to another address than the current context, where this release goes. "+
			"Set helmchain:kubeconfig or helmchain:context to choose")
	default:
		if h.config.Kube.Context != "" && h.leadsElsewhere(offered, h.connectionOf(urn, in)) {
			report.Warn(ctx, "this release goes where the kubernetes provider %s leads, which is another address than that of helmchain's context. "+
				"Set helmchain's `kubeconfig` too if that is to count", n.lender.urn.Name())
		}
		in.borrow(offered)
	}
	return nil
}

// leadsElsewhere is false if there are no such settings, or if either address is not at hand.
func (h *provider) leadsElsewhere(settings *spec.Borrowed, own *chain.Connection) bool {
	if settings == nil {
		return false
	}
	theirs := h.borrowedConnection(settings).Server()
	return theirs != "" && own.Server() != "" && theirs != own.Server()
}

func (h *provider) hasOwnKubeconfig(in *inputs) bool {
	return in.Kubeconfig != "" || in.unknown(&in.Kubeconfig) || h.config.Kube.Kubeconfig != ""
}

// heldSettings are those by which a release was reached until now, or nil for the provider's own.
func (n *note) heldSettings() *spec.Borrowed {
	switch before := n.previousInputs; {
	case before == nil:
		return nil
	case before.Kubeconfig != "" && n.lender != nil:
		return &spec.Borrowed{Kubeconfig: before.Kubeconfig}
	default:
		return before.Borrowed
	}
}

func (in *inputs) borrow(b *spec.Borrowed) {
	in.Borrowed = b
	in.unknowns[&in.Borrowed] = false
	if in.raw = in.raw.Delete(spec.BorrowedInput); b != nil {
		in.raw = in.raw.Set(spec.BorrowedInput, toProperty(b).WithSecret(true))
	}
}

// stayingWith returns the settings for a deployed release, and warns if those are not the offered ones.
func (h *provider) stayingWith(ctx context.Context, n *note, offered, held *spec.Borrowed) *spec.Borrowed {
	chosen, differs := chooseSettings(offered, held, n.creating, func(b *spec.Borrowed) lead {
		switch connection := h.borrowedConnection(b); {
		case connection.Server() == "":
			return nowhere
		case h.leadsTo(ctx, n, connection, n.previous.Cluster):
			return home
		}
		return elsewhere
	})
	if differs {
		source := "the helmchain provider"
		if offered != nil {
			source = "the kubernetes provider " + n.lender.urn.Name()
		}
		report.Warn(ctx, "release %s stays on the cluster at %s, though %s leads to another. To move it, give it that one's `kubeconfig`",
			n.previous.Status.Release(), n.previous.Cluster.Server, source)
	}
	return chosen
}

// lead is where some settings lead, seen from a deployed release.
type lead int

const (
	home lead = iota
	elsewhere
	// nowhere is for a kubeconfig that is not at hand, as in an offline preview.
	nowhere
)

// chooseSettings keeps a deployed release on its cluster. nil stands for the provider's own settings.
// A replacement whose old settings are gone, or withheld as they are under --replace, goes where a new release would.
func chooseSettings(offered, held *spec.Borrowed, replacing bool, leads func(*spec.Borrowed) lead) (chosen *spec.Borrowed, differs bool) {
	if reflect.DeepEqual(offered, held) {
		return offered, false
	}
	where := leads(offered)
	renewed := where == nowhere && offered != nil && held != nil
	if where == home || renewed || replacing && leads(held) != home {
		return offered, false
	}
	return held, where == elsewhere && leads(held) != elsewhere
}

func (h *provider) borrowedConnection(b *spec.Borrowed) *chain.Connection {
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
		if offered, _ := l.offer(); reflect.DeepEqual(offered, r.in.Borrowed) {
			text += fmt.Sprintf(", from the kubernetes provider %s", l.urn.Name())
		}
	}
	return text
}

func (r *resourceCall) hasSecretContext() bool {
	if r.in.Borrowed != nil {
		return r.note.lender != nil && r.note.lender.settings.Get("context").Secret()
	}
	return r.in.Kubeconfig == "" && r.h.secretContext
}
