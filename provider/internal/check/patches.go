package check

import (
	"context"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

var patchesCheck = Check{
	Name:  "patches",
	Doc:   "Each patch matches an object.",
	Needs: []Need{NeedsRender},
	Run:   checkPatches,
}

// checkPatches reports the patches that found no object, unless the update may yet render one.
func checkPatches(_ context.Context, p *Prepared) (r Report, _ error) {
	d := p.Draft
	if d.Unknown[diff.Everything] != nil {
		return r, nil
	}
	hasUnknownCluster := p.Preview && len(d.UnknownLookups)+len(p.Model.UnknownAPIs()) > 0
	for _, name := range d.Record.Unmatched {
		f := validate.Fault{Source: name, Detail: "it matches no rendered object or hook: correct its target, or remove it"}
		if len(d.Folder.Objects) > 0 {
			f.Detail += " (crds/ is not rendered, and so never patched)"
		}
		if d.HasUnknowns() || hasUnknownCluster {
			f = f.Unless("that depends on what this preview doesn't know")
		}
		r.add(f)
	}
	return r, nil
}
