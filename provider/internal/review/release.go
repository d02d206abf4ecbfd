// Package review describes a Change for the person who has to approve it: as text and JSON. It is pure.
package review

import (
	"cmp"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// Format names the layout of a Release as JSON. Bots read it, so a field's name and meaning change only with the number.
const Format = "helmchain.release/1"

// Release is what a preview found about one release. Nothing in it is secret.
type Release struct {
	Format string `json:"format"`
	// Run is the same for all releases of one preview.
	Run string `json:"run"`
	// URN and Name are those of the Chart.
	URN  string `json:"urn"`
	Name string `json:"name"`

	Release   string `json:"release"`
	Namespace string `json:"namespace"`
	Cluster   string `json:"cluster,omitempty"`

	Action          Action `json:"action"`
	Chart           string `json:"chart,omitempty"`
	Version         string `json:"version,omitempty"`
	PreviousVersion string `json:"previousVersion,omitempty"`
	Revision        int    `json:"revision,omitempty"`
	// Commits has one for the chart, and for each fetched sub-chart, that comes from git.
	Commits []Commit `json:"commits,omitempty"`
	// Partial says that the cluster may be far from the old side of the steps, as it may be after a failed upgrade.
	Partial bool `json:"partial,omitempty"`
	// Error is why the preview of this release failed.
	Error string `json:"error,omitempty"`

	Reasons      []string     `json:"reasons"`
	Counts       Counts       `json:"counts"`
	Risks        []Risk       `json:"risks"`
	Findings     []Finding    `json:"findings"`
	NotChecked   []string     `json:"notChecked"`
	Dependencies []Dependency `json:"dependencies"`
	// Warnings has each one about the release, word for word as the terminal shows it.
	Warnings []string `json:"warnings"`
	// Diff is the steps as the terminal shows them.
	Diff  []string `json:"diff"`
	Steps []Step   `json:"steps"`
	// Recheck is there if the provider's recheck is on.
	Recheck *Recheck `json:"recheck,omitempty"`
}

// Action is what becomes of a release.
type Action string

// The actions.
const (
	Install Action = "install"
	Upgrade Action = "upgrade"
	// Keep makes no revision. It may put back what has drifted.
	Keep      Action = "keep"
	Unchanged Action = "unchanged"
	Uninstall Action = "uninstall"
	// Skipped is for one that --target or --exclude leaves out.
	Skipped Action = "skipped"
	// Unknown is for a release that the preview could not plan.
	Unknown Action = "unknown"
)

// Counts are those of objects, and of the hooks that run.
type Counts struct {
	Add      int `json:"add"`
	Change   int `json:"change"`
	Recreate int `json:"recreate"`
	Remove   int `json:"remove"`
	Same     int `json:"same"`
	Hooks    int `json:"hooks"`
}

// Ref names an object.
type Ref struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r Ref) key() object.Key {
	key := object.Key{Namespace: r.Namespace, Name: r.Name}
	key.Group = r.Group
	key.Kind = r.Kind
	return key
}

func (r Ref) String() string { return r.key().String() }

// Step is what becomes of one object.
type Step struct {
	// Action is one of package plan, or "none".
	Action string `json:"action"`
	Object Ref    `json:"object"`
	Source string `json:"source,omitempty"`
	// Hook lists the events of a hook.
	Hook      string `json:"hook,omitempty"`
	Note      string `json:"note,omitempty"`
	LosesData bool   `json:"losesData,omitempty"`
	Edits     []Edit `json:"edits,omitempty"`

	// isNew is for a hook that the last revision didn't have, and spares for an object that keeps a field which the chart changes.
	isNew, spares bool
}

const noAction = "none"

// Edit is a changed field.
type Edit struct {
	diff.Edit
	// PutBack says that the chart has not changed the field, and the cluster has.
	PutBack bool `json:"putBack,omitempty"`

	// amongRisks says that a risk tells all of it, and ofSchema that it is to a CRD's schema or a whole version.
	amongRisks, ofSchema bool
	// ofRights says that its items are sentences about what a role allows.
	ofRights bool
}

// Risk is something that needs a second look.
type Risk struct {
	Kind    RiskKind `json:"kind"`
	Message string   `json:"message"`
	Objects []Ref    `json:"objects"`
	// Routine says that it is what such a change ordinarily brings, so that a summary may just count it.
	Routine bool `json:"routine"`
}

// Finding is an error or a warning.
type Finding struct {
	Severity string `json:"severity"`
	// Check is empty for a warning that no check gave.
	Check   string `json:"check,omitempty"`
	Source  string `json:"source,omitempty"`
	Object  *Ref   `json:"object,omitempty"`
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

// The severities.
const (
	Error   = "error"
	Warning = "warning"
)

// Dependency is a resource that a release comes after.
type Dependency struct {
	URN  string `json:"urn"`
	Name string `json:"name"`
	// CRDs has the kinds that it defines, and Used those of them that the release has objects of.
	CRDs []string `json:"crds"`
	Used []string `json:"used"`
}

// Complete returns the release with its format, and with an empty list for each that is missing, so that no bot meets a null.
func (r Release) Complete() Release {
	r.Format = Format
	r.Reasons = orEmpty(r.Reasons)
	r.NotChecked = orEmpty(r.NotChecked)
	r.Diff = orEmpty(r.Diff)
	r.Risks = orEmpty(slices.Clone(r.Risks))
	r.Findings = orEmpty(r.Findings)
	r.Warnings = orEmpty(r.Warnings)
	for i, risk := range r.Risks {
		r.Risks[i].Objects = orEmpty(risk.Objects)
	}
	r.Dependencies = orEmpty(r.Dependencies)
	r.Steps = orEmpty(r.Steps)
	r.Recheck = r.Recheck.complete()
	return r
}

// WithWarnings returns the release with what the terminal has shown, and with a finding for each that has none.
func (r Release) WithWarnings(warnings []string) Release {
	r.Warnings = warnings
	r.Findings = slices.Clone(r.Findings)
	found := map[string]bool{}
	for _, f := range r.Findings {
		found[f.String()] = true
	}
	for _, warning := range warnings {
		if !found[warning] {
			r.Findings = append(r.Findings, Finding{Severity: Warning, Message: warning})
		}
	}
	return r
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// After returns the review with what was found about the release before it was prepared.
func (r Release) After(earlier Release) Release {
	r.Cluster = earlier.Cluster
	r.Reasons = earlier.Reasons
	r.Error = earlier.Error
	r.Action = cmp.Or(r.Action, earlier.Action)
	r.Findings = slices.Concat(earlier.Findings, r.Findings)
	r.NotChecked = slices.Concat(earlier.NotChecked, r.NotChecked)
	r.Risks = slices.Concat(earlier.Risks, r.Risks)
	sortRisks(r.Risks)
	return r
}
