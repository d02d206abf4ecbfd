package source

import (
	"fmt"
	"slices"
)

// Commit says which git commit a chart, or a sub-chart that was fetched for it, was read from. Stored stacks contain it.
type Commit struct {
	Chart string `json:"chart"`
	// Ref is the address of the repository and the ref, without a login or a path.
	Ref string `json:"ref"`
	ID  string `json:"id"`
	// Digest covers the chart's files.
	Digest string `json:"digest"`

	// unconfirmed says that the ref may name another commit by now.
	unconfirmed bool
}

// RequireCurrent refuses the commit that the cache last saw of a ref, unless the release already runs that very content.
func (c *Chart) RequireCurrent(deployed Deployed) error {
	for _, now := range c.Commits {
		if now.unconfirmed && !slices.ContainsFunc(deployed.Commits, func(then Commit) bool { return then.Digest == now.Digest }) {
			return fmt.Errorf("the ref of chart %s could not be looked up, and its cached commit may be out of date: %w", now.Chart, c.Unconfirmed)
		}
	}
	return nil
}
