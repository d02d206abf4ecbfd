package dependency

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestAnOfferBringsAnAPIUnderEachOfItsNames(t *testing.T) {
	t.Parallel()
	offer := Offer{
		CRDs: []model.CRD{{Name: "widgets.example.com", Group: "example.com", Kind: "Widget", Versions: []string{"v1"}}},
		APIs: []string{"metrics.example.com/v1"},
	}
	for name, want := range map[string]bool{
		"example.com/v1": true, "example.com/v1/Widget": true, "widgets.example.com": true, "metrics.example.com/v1/Reading": true,
		"example.com/v2": false, "example.com/v1/Gadget": false, "gadgets.example.com": false, "metrics.example.com/v2": false,
	} {
		assert.Equal(t, want, offer.Brings(name), name)
	}
}

func TestUnrelatedAreTheOtherReleasesOfTheClusterThatAreNoDependencies(t *testing.T) {
	t.Parallel()
	offer := func(name, cluster string) Offer { return Offer{Release: object.Release{Name: name}, Cluster: cluster} }
	offers := []Offer{offer("self", "a"), offer("indirect", "a"), offer("far", "b"), offer("near", "a"), offer("somewhere", "")}
	links := []*Link{{Next: []*Link{{Release: offers[1].Release}}}}
	assert.Equal(t, offers[3:], Unrelated(offers, offers[0].Release, "a", links))
}
