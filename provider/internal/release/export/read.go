package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Reader reads the exports of one release.
type Reader struct {
	Cluster *kube.Client
	Release object.Release
	// Masked holds the fields of the release's objects that depend on a secret.
	Masked diff.Fields
	// Declared holds the objects of its manifest, if that is at hand.
	Declared map[object.Key]object.Object

	// fetched, if set, holds the objects that a round of reads has asked for.
	fetched *memo.Map[object.Key, *unstructured.Unstructured]
}

// inOneRound returns a Reader that asks for each object once, however many exports name it.
func (r Reader) inOneRound() Reader {
	r.fetched = &memo.Map[object.Key, *unstructured.Unstructured]{}
	return r
}

func (r Reader) get(ctx context.Context, key object.Key) (*unstructured.Unstructured, error) {
	get := func() (*unstructured.Unstructured, error) { return r.Cluster.Get(ctx, key, "") }
	if r.fetched == nil {
		return get()
	}
	return r.fetched.Try(key, get)
}

// Absent says that a kind, an object or a field is not there, or that a status is behind, which time may cure.
type Absent struct {
	why              string
	unserved, behind bool
}

func (a Absent) Error() string { return a.why }

// IsAbsent reports an Absent.
func IsAbsent(err error) bool { return errors.As(err, new(Absent)) }

// Read returns what a query finds now. ctx must know the release's secrets.
func (r Reader) Read(ctx context.Context, q Query) (Value, error) {
	catalog, err := r.Cluster.Catalog(ctx)
	if err != nil {
		return Value{}, err
	}
	key, served, err := q.Locate(catalog, r.Release.Namespace)
	if err != nil {
		return Value{}, err
	}
	if !served {
		return Value{}, Absent{why: "the cluster doesn't serve the kind " + q.Kind, unserved: true}
	}
	found, err := r.get(ctx, key)
	if err != nil {
		return Value{}, fmt.Errorf("reading %s: %w", key, err)
	}
	if found == nil {
		return Value{}, Absent{why: key.String() + " doesn't exist"}
	}
	live := object.Object{Unstructured: found}
	text, err := q.In(live)
	if err == nil && text == "" {
		err = Absent{why: fmt.Sprintf("%s has nothing at %s", key, q.JSONPath)}
	} else if current, _ := q.In(object.Object{Unstructured: object.WithoutStaleStatus(found)}); current != text {
		err = Absent{why: fmt.Sprintf("the status of %s is about an earlier generation", key), behind: true}
	}
	// Only a release knows which of its fields were made from a secret.
	owner, owned := object.OwnerOf(live)
	foreign := owned && owner != r.Release
	// A controller may have copied a secret value to where no render shows it.
	secret := key.GroupKind == object.Secret || foreign || q.DependsOn(r.Masked, live) || log.Secrets(ctx).Clean(text) != text
	value := Value{Query: object.Digest(q), Object: key.ID(), Text: text, Secret: secret, Foreign: foreign || managed.WrittenByPulumi(live)}
	if declared, own := r.Declared[key]; own {
		set, _ := q.In(declared)
		value.Declared = set == text
	}
	return value, err
}

// Present returns the values that the exports have now. One that can't be read is taken to be as it was.
func (r Reader) Present(ctx context.Context, queries map[string]Query, before map[string]Value) map[string]Value {
	var mu sync.Mutex
	values := map[string]Value{}
	maps.Copy(values, before)
	r = r.inOneRound()
	_ = kube.Each(ctx, slices.Collect(maps.Keys(queries)), func(_ int, name string) error {
		value, err := r.Read(ctx, queries[name])
		mu.Lock()
		defer mu.Unlock()
		switch {
		case err == nil:
			value.Declared = before[name].Declared && before[name].Text == value.Text
			values[name] = value
		case IsAbsent(err):
			delete(values, name)
		}
		return nil
	})
	return values
}

// Await reads each export once it exists. An operator may have yet to register its kind, so it is polled.
// With an error, it returns those that it did find.
func (r Reader) Await(ctx context.Context, queries map[string]Query, timeout time.Duration) (map[string]Value, error) {
	deadline := time.Now().Add(timeout)
	names := slices.Sorted(maps.Keys(queries))
	found, faults := make([]Value, len(names)), make([]error, len(names))
	r = r.inOneRound()
	_ = kube.Each(ctx, names, func(i int, name string) error {
		found[i], faults[i] = r.await(ctx, name, queries[name], deadline)
		return nil
	})
	values := map[string]Value{}
	for i, name := range names {
		switch {
		case IsAbsent(faults[i]):
			faults[i] = fmt.Errorf("the export %s has no value after %s: %w", name, timeout, faults[i])
		case faults[i] != nil:
			faults[i] = fmt.Errorf("the export %s: %w", name, faults[i])
		case found[i].Query != "":
			values[name] = found[i]
		}
	}
	if len(values) < len(names) {
		faults = append(faults, context.Cause(ctx))
	}
	return values, errors.Join(faults...)
}

func (r Reader) await(ctx context.Context, name string, q Query, deadline time.Time) (Value, error) {
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		var absent Absent
		value, err := r.Read(ctx, q)
		if !errors.As(err, &absent) || time.Now().After(deadline) {
			return value, err
		}
		// What the first round fetched would never change.
		r.fetched = nil
		log.Status(ctx, "waiting for the export %s: %v", name, absent)
		if err := kube.Sleep(ctx, delay); err != nil {
			return value, err
		}
		if absent.unserved {
			if _, err := r.Cluster.Rediscover(ctx); err != nil {
				return value, err
			}
		}
	}
}
