package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// The values of previewMode, besides its default.
const (
	NeverConnect  = "offline"
	AlwaysConnect = "cluster"
)

// Connection is one kubeconfig, and the client that all its charts share.
type Connection struct {
	// Key is the same for charts that are bound to share a cluster.
	Key      string
	Settings Settings
	Target   func() (*Target, error)

	mu       sync.Mutex
	client   *Client
	err      error
	failedAt time.Time
	told     sync.Once
}

// NewConnection doesn't connect yet.
func NewConnection(settings Settings) *Connection {
	return &Connection{
		Key: object.Digest(settings.Kubeconfig, settings.Context, settings.Cluster), Settings: settings,
		Target: sync.OnceValues(func() (*Target, error) { return Load(settings) }),
	}
}

const unknownPrefix = "unknown "

// UnknownConnection stands for a kubeconfig that has no value yet. origin tells one such from another.
func UnknownConnection(origin string) *Connection {
	return &Connection{Key: unknownPrefix + origin, Target: func() (*Target, error) { return nil, ErrNoConfig }}
}

// IsUnknown reports a kubeconfig that has no value yet.
func (c *Connection) IsUnknown() bool { return strings.HasPrefix(c.Key, unknownPrefix) }

// Malformed returns what is wrong with the kubeconfig, if there is one.
func (c *Connection) Malformed() error {
	if _, err := c.Target(); !errors.Is(err, ErrNoConfig) {
		return err
	}
	return nil
}

// Server is the cluster's address, or empty if there is none.
func (c *Connection) Server() string {
	if target, err := c.Target(); err == nil {
		return target.Server()
	}
	return ""
}

// Describe names the context.
func (c *Connection) Describe() string {
	target, err := c.Target()
	switch {
	case err == nil && target.Context == "":
		return "the one that this pod runs in"
	case err == nil:
		return "context " + target.Context
	case c.Settings.Context != "":
		return "context " + c.Settings.Context
	case c.IsUnknown():
		return "a context that is not known yet"
	}
	return "the current context of a kubeconfig that is not at hand"
}

// connect returns the shared client. A failure is remembered for patience, so that many charts cost one wait.
func (c *Connection) connect(ctx context.Context, patience time.Duration) (*Client, error) {
	target, err := c.Target()
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil && (c.err == nil || time.Since(c.failedAt) > patience) {
		c.client, c.err = Connect(ctx, target)
		c.failedAt = time.Now()
	}
	return c.client, c.err
}

const wholeRun = 24 * time.Hour

// Reach connects for a real operation. It tries twice, since a verdict of unreachable may drop a release from the stack.
func (c *Connection) Reach(ctx context.Context) (*Client, error) {
	const pause = 2 * time.Second
	client, err := c.connect(ctx, 2*pause)
	if errors.Is(err, ErrUnreachable) && Sleep(ctx, pause) == nil {
		return c.connect(ctx, pause)
	}
	return client, err
}

// UID identifies the cluster. It is empty if that is not known.
func (c *Connection) UID(ctx context.Context) string {
	client, err := c.connect(ctx, wholeRun)
	if err != nil {
		return ""
	}
	uid, _ := client.UID(ctx)
	return uid
}

// IfReachable returns the cluster, or nil if it can't be used.
func (c *Connection) IfReachable(ctx context.Context) *Client {
	client, _ := c.connect(ctx, wholeRun)
	return client
}

// Pinned stands for settings that name their cluster.
const Pinned = "pinned"

// Follows is the connection's Key if it goes wherever a file's current context leads, which anyone may switch, and else Pinned.
func (c *Connection) Follows() string {
	if c.IsUnknown() || c.Settings.Context != "" || IsContents(c.Settings.Kubeconfig) {
		return Pinned
	}
	return c.Key
}

// ForPreview returns the cluster that a preview reads, or nil if it is to be offline.
func (c *Connection) ForPreview(ctx context.Context, mode string) (*Client, error) {
	why := "previewMode is offline"
	switch {
	case c.IsUnknown():
		why = "the kubeconfig is not known yet"
	case mode != NeverConnect:
		client, err := c.connect(ctx, wholeRun)
		if !errors.Is(err, ErrNoConfig) && !errors.Is(err, ErrUnreachable) {
			return client, err
		}
		if mode == AlwaysConnect {
			return nil, fmt.Errorf("previewMode is cluster, and %w", err)
		}
		why = err.Error()
	}
	say := log.Warn
	if mode == NeverConnect {
		// What the user has asked for is nothing to review.
		say = log.Info
	}
	c.told.Do(func() {
		say(ctx, "previewing offline, since %s. Charts are checked against a new cluster with their declared dependencies.", why)
	})
	return nil, nil
}

// Fingerprint stands for a cluster's address, which may come from a secret.
func Fingerprint(server string) string {
	if server == "" {
		return ""
	}
	return object.Digest(server)
}

// Identity is the same for connections that lead to one cluster, as far as that can be told. client is nil offline.
func (c *Connection) Identity(ctx context.Context, client *Client) string {
	if client == nil {
		return c.Key
	}
	uid, _ := client.UID(ctx) // The address will do.
	return cmp.Or(uid, client.Server)
}
