package chain

import (
	"fmt"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/change"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/report"
)

// Member is a resource that the program has, and that the run may change.
type Member struct {
	// Resource is a digest of its URN, and Name its name in the program.
	Resource, Name string
	// Aliases holds digests of the URNs that it says it had.
	Aliases []string
	Release object.Release
	// Added is when the run that added it to the stack began.
	Added int64
	// Likeness, for a resource whose release is named after it, is a digest of its chart's name and its values.
	Likeness string
	// AllowDestructive and ProtectData are its inputs.
	AllowDestructive, ProtectData bool
	// Failed says that it was refused, failed or was skipped.
	Failed bool
}

// Departure is a resource whose release is about to be uninstalled.
type Departure struct {
	Member
	// Seen is when a run last found it in the program.
	Seen int64
	// Members are the resources of the run. By the time of a deletion, the engine has shown them all.
	Members []Member
}

// Successor returns the resource that replaces it under the same URN, if there is one.
func (d Departure) Successor() (Member, bool) {
	i := slices.IndexFunc(d.Members, func(m Member) bool { return m.Resource == d.Resource })
	if i < 0 {
		return Member{}, false
	}
	return d.Members[i], true
}

// Allows returns why the uninstall must not happen, if the user may not have meant it.
func (d Departure) Allows(uninstall change.Change) error {
	var losses []string
	for _, step := range uninstall.Losses() {
		// The new release makes an unused CRD again.
		if step.Kind() != object.CRD || step.Irreplaceable() {
			losses = append(losses, step.Loss())
		}
	}
	if successor, replaced := d.Successor(); replaced {
		return d.allowsReplacement(successor, losses)
	}
	for _, step := range change.With(uninstall.Deletes, change.Delete) {
		// Its claims stay, but a release of another name starts with empty ones.
		if len(object.Items(step.Declared.Object, "spec", "volumeClaimTemplates")) > 0 && !step.LosesData {
			losses = append(losses, step.Key().String())
		}
	}
	return d.allowsRemoval(losses)
}

func (d Departure) allowsReplacement(successor Member, losses []string) error {
	switch {
	case len(losses) == 0:
		return nil
	case successor.Failed:
		return fmt.Errorf("not uninstalling release %s, since its replacement failed, and that would delete %s", d.Release, report.Some(losses, 10))
	case successor.Release != d.Release && !successor.AllowDestructive:
		return fmt.Errorf("changing the name or namespace uninstalls release %s, which would delete %s. "+
			"Set allowDestructiveReplace to go ahead", d.Release, report.Some(losses, 10))
	}
	return nil
}

// allowsRemoval catches a rename without an alias. Whatever else changed, that is a resource which arrives in the very
// update that another leaves, so the two have never been in the program together.
func (d Departure) allowsRemoval(losses []string) error {
	for _, m := range d.Members {
		if slices.Contains(m.Aliases, d.Resource) && !m.AllowDestructive {
			// The engine heeds no alias of a resource that is in the state under its own name.
			return fmt.Errorf("not uninstalling release %s, since %s has %s among its `aliases`, but has a release of its own: "+
				"remove that with %s, and run `pulumi up` again", d.Release, m.Name, d.Name, destroyCommand(m))
		}
		if m.Added <= d.Seen || m.AllowDestructive || d.AllowDestructive {
			continue
		}
		var because string
		switch {
		case len(losses) > 0:
			because = "that would delete " + report.Some(losses, 10)
		case m.Failed:
			because = m.Name + " failed"
		case m.Likeness != "" && m.Likeness == d.Likeness:
			because = "the two have the same chart and values"
		default:
			continue
		}
		return fmt.Errorf("not uninstalling release %[1]s, since %[2]s left the program as %[3]s arrived, which may be a rename, and %[4]s.\n"+
			"If it is one, remove any release that %[3]s has made with %[5]s, "+
			"and add the old name or parent to its `aliases`. If you do want %[1]s uninstalled, set allowDestructiveReplace on %[3]s for one update",
			d.Release, d.Name, m.Name, because, destroyCommand(m))
	}
	if i := slices.IndexFunc(d.Members, func(m Member) bool { return m.Failed }); i >= 0 && len(losses) > 0 {
		return fmt.Errorf("not uninstalling release %s yet, since that would delete %s, which %s may be meant to take over. "+
			"That failed or was skipped: run `pulumi up` again once it can succeed", d.Release, report.Some(losses, 10), d.Members[i].Name)
	}
	return nil
}

func destroyCommand(m Member) string {
	return "`pulumi destroy --target '**Release::" + m.Name + "' --target-dependents`"
}
