package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/helmchain/pulumi-helmchain/provider/internal/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// site is one kubeconfig, and the connection that all its charts share.
type site struct {
	// key is the same for charts that are bound to share a cluster.
	key      string
	settings kube.Settings
	// unknown says that the kubeconfig is an output that has no value yet.
	unknown bool
	target  func() (*kube.Target, error)

	mu       sync.Mutex
	client   *kube.Client
	err      error
	failedAt time.Time
	told     sync.Once
}

func newSite(settings kube.Settings) *site {
	return &site{
		key: object.Digest(settings.Kubeconfig, settings.Context), settings: settings,
		target: sync.OnceValues(func() (*kube.Target, error) { return kube.Load(settings) }),
	}
}

// unknownSite starts the key of a site whose kubeconfig is unknown.
const unknownSite = "unknown "

// siteOf returns where a Release goes.
func (h *provider) siteOf(urn resource.URN, in *inputs) *site {
	if in.unknown("kubeconfig") {
		key := unknownSite + cmp.Or(h.run.note(urn).origin, string(urn))
		return h.sites.get(key, func() *site {
			return &site{key: key, unknown: true, target: func() (*kube.Target, error) { return nil, kube.ErrNoConfig }}
		})
	}
	settings := h.config.settings()
	if in.Kubeconfig != "" {
		settings.Kubeconfig, settings.Context = in.Kubeconfig, ""
	}
	fresh := newSite(settings)
	return h.sites.get(fresh.key, func() *site { return fresh })
}

// malformed returns what is wrong with the kubeconfig, if there is one.
func (s *site) malformed() error {
	if _, err := s.target(); !errors.Is(err, kube.ErrNoConfig) {
		return err
	}
	return nil
}

func (s *site) server() string {
	if target, err := s.target(); err == nil {
		return target.Server()
	}
	return ""
}

// connect returns the shared client. A failure is remembered for patience, so that many charts cost one wait.
func (s *site) connect(ctx context.Context, patience time.Duration) (*kube.Client, error) {
	target, err := s.target()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client == nil && (s.err == nil || time.Since(s.failedAt) > patience) {
		s.client, s.err = kube.Connect(ctx, target)
		s.failedAt = time.Now()
	}
	return s.client, s.err
}

const wholeRun = 24 * time.Hour

// reach connects for a real operation. It tries twice, since a verdict of unreachable may drop a release from the stack.
func (s *site) reach(ctx context.Context) (*kube.Client, error) {
	const pause = 2 * time.Second
	client, err := s.connect(ctx, 2*pause)
	if errors.Is(err, kube.ErrUnreachable) && kube.Sleep(ctx, pause) == nil {
		return s.connect(ctx, pause)
	}
	return client, err
}

func (s *site) uid(ctx context.Context) string {
	client, err := s.connect(ctx, wholeRun)
	if err != nil {
		return ""
	}
	uid, _ := client.UID(ctx) // Empty means that it is not known.
	return uid
}

// forPreview returns the cluster that a preview reads, or nil if it is to be offline.
func (h *provider) forPreview(ctx context.Context, s *site) (*kube.Client, error) {
	why := "previewMode is offline"
	switch {
	case s.unknown:
		why = "the kubeconfig is not known yet"
	case h.config.PreviewMode != neverConnect:
		client, err := s.connect(ctx, wholeRun)
		if !errors.Is(err, kube.ErrNoConfig) && !errors.Is(err, kube.ErrUnreachable) {
			return client, err
		}
		if h.config.PreviewMode == alwaysConnect {
			return nil, fmt.Errorf("previewMode is cluster, and %w", err)
		}
		why = err.Error()
	}
	s.told.Do(func() {
		report.Warn(ctx, "previewing offline, since %s. Charts are checked against a new cluster with their declared dependencies.", why)
	})
	return nil, nil
}

// base is what a model starts from. client is nil offline.
func (h *provider) base(ctx context.Context, client *kube.Client) (model.Base, error) {
	if client == nil {
		return model.Offline(h.config.KubeVersion, h.config.APIVersions)
	}
	catalog, err := client.Catalog(ctx)
	return model.Live(client, catalog), err
}

// fingerprint is the `provides.cluster` output. The address is hashed, since it may come from a secret.
func fingerprint(server string) string {
	if server == "" {
		return ""
	}
	return object.Digest(server)
}

// hosts reports whether a dependency may be on this site's cluster. client is nil offline.
func (s *site) hosts(ctx context.Context, client *kube.Client, l *link) bool {
	switch {
	case l.site == s.key:
		return true
	case s.unknown:
		return l.site == "" && l.cluster == ""
	case strings.HasPrefix(l.site, unknownSite):
		return false
	case client != nil && l.clusterUID != "" && s.uid(ctx) != "":
		return s.uid(ctx) == l.clusterUID
	}
	return l.cluster == "" || s.server() == "" || fingerprint(s.server()) == l.cluster
}
