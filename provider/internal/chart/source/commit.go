package source

import "slices"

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

// Outdated names the charts that come from the last commit which the cache saw of a ref, while the release runs other
// content from that ref. Either may be the newer.
func (c *Chart) Outdated(deployed Deployed) (names []string) {
	for _, now := range c.Commits {
		hasMoved := slices.ContainsFunc(deployed.Commits, func(then Commit) bool { return then.Ref == now.Ref && then.ID != now.ID })
		isDeployed := slices.ContainsFunc(deployed.Commits, func(then Commit) bool { return then.Digest == now.Digest })
		if now.unconfirmed && hasMoved && !isDeployed {
			names = append(names, now.Chart)
		}
	}
	return names
}
