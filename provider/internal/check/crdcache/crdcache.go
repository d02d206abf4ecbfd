// Package crdcache checks each schema of a CRD once: in a process, and across runs if no secret had a part in it.
package crdcache

import (
	"slices"
	"strings"
	"sync"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Store keeps texts for later runs of this build of the plugin. It may lose or garble any.
type Store interface {
	Recall(topic string) []byte
	Remember(topic string, text []byte)
}

// mostDigests bounds the list of one chart, which its versions share.
const mostDigests = 2000

// verdicts says of each schema that this process has checked, by its digest, whether it is valid.
var verdicts memo.Map[string, bool]

// Checker checks the CRDs of one draft. It is safe for concurrent use.
type Checker struct {
	draft *draft.Draft
	store Store
	// isValid is validate.IsValidSchema, but for tests that count its calls.
	isValid  func(schema map[string]any) bool
	verdicts *memo.Map[string, bool]
	// stored gives the digests of the chart's schemas that earlier runs found valid, the newest first.
	stored func() []string

	mutex sync.Mutex
	// passed holds the valid schemas that the store lacks, by digest.
	passed map[string]map[string]any
}

// NewChecker returns the checker for a draft's CRDs. store may be nil.
func NewChecker(d *draft.Draft, store Store) *Checker {
	c := &Checker{draft: d, store: store, isValid: validate.IsValidSchema, verdicts: &verdicts, passed: map[string]map[string]any{}}
	c.stored = sync.OnceValue(func() []string {
		if store == nil {
			return nil
		}
		return strings.Fields(string(store.Recall(c.topic())))
	})
	return c
}

func (c *Checker) topic() string { return "valid schemas of " + c.draft.Input.Chart.Name }

// Check has the result of validate.CRD.
func (c *Checker) Check(crd object.Object) []validate.Fault {
	return validate.CRDBySchemas(crd, c.passes)
}

func (c *Checker) passes(schema map[string]any) bool {
	digest := object.Digest(schema)
	if slices.Contains(c.stored(), digest) {
		return true
	}
	if !c.verdicts.Get(digest, func() bool { return c.isValid(schema) }) {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.passed[digest] = schema
	return true
}

// Save stores the digests of the schemas that have passed and are public. It is called once the checks are over.
func (c *Checker) Save() {
	if c.store == nil || len(c.passed) == 0 {
		return
	}
	public := publicSchemas(c.draft)
	var digests []string
	for digest, schema := range c.passed {
		if slices.ContainsFunc(public, func(other map[string]any) bool { return tree.Equal(schema, other) }) {
			digests = append(digests, digest)
		}
	}
	if len(digests) > 0 {
		slices.Sort(digests)
		digests = append(digests, c.stored()...)
		c.store.Remember(c.topic(), []byte(strings.Join(digests[:min(len(digests), mostDigests)], "\n")))
	}
}
