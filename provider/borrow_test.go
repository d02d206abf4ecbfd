package provider

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

func TestADeployedReleaseTakesOnlySettingsThatLeadToItsCluster(t *testing.T) {
	t.Parallel()
	old, renewed, away, absent := &spec.Borrowed{Context: "old"}, &spec.Borrowed{Context: "renewed"}, &spec.Borrowed{Context: "away"}, &spec.Borrowed{Context: "absent"}
	for name, c := range map[string]struct {
		offered, held *spec.Borrowed
		replacing     bool
		ambient       lead
		want          *spec.Borrowed
		warns         bool
	}{
		"unchanged":                       {offered: old, held: old, want: old},
		"new credentials":                 {offered: renewed, held: old, want: renewed},
		"first offered":                   {offered: old, want: old},
		"first offered, another cluster":  {offered: away, warns: true},
		"first offered, not at hand":      {offered: absent},
		"changed to another cluster":      {offered: away, held: old, want: old, warns: true},
		"changed, not at hand":            {offered: absent, held: old, want: absent},
		"taken out":                       {held: old},
		"taken out, another cluster":      {held: old, ambient: elsewhere, want: old, warns: true},
		"taken out, with no kubeconfig":   {held: old, ambient: nowhere, want: old},
		"replaced on the ambient cluster": {offered: away, replacing: true, warns: true},
		"replaced with its settings":      {offered: away, held: old, replacing: true, ambient: elsewhere, want: old, warns: true},
		"replaced on neither":             {offered: away, replacing: true, ambient: elsewhere, want: away},
		"on neither, so it can't stay":    {offered: away, ambient: elsewhere},
		"replaced on the offered cluster": {offered: old, replacing: true, ambient: elsewhere, want: old},
	} {
		leads := map[*spec.Borrowed]lead{old: home, renewed: home, away: elsewhere, absent: nowhere, nil: c.ambient}
		chosen, warns := chooseSettings(c.offered, c.held, c.replacing, func(b *spec.Borrowed) lead { return leads[b] })
		assert.Equal(t, c.want, chosen, name)
		assert.Equal(t, c.warns, warns, name)
	}
}
