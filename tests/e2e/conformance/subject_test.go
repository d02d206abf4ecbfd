package conformance

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A subject is a chart and its one upgrade: either of a value, or from an older version.
type subject struct {
	corpus.Chart
	fromOlder bool
	// change is empty if fromOlder.
	change change
	// first and second describe the versions of revisions 1 and 2.
	first, second *survey
}

func (s *subject) String() string {
	if s.fromOlder {
		return s.Name + " (from older)"
	}
	return s.Name
}

// installed returns the chart of revision 1.
func (s *subject) installed() corpus.Chart {
	chart := s.Chart
	if s.fromOlder {
		chart.Path = chart.OlderPath
	}
	return chart
}

// upgradeValues returns what revision 2 adds to the values file.
func (s *subject) upgradeValues() map[string]any {
	if s.fromOlder {
		return nil
	}
	return s.change.values()
}

// subjectsOf returns by name a subject for each chart's current version, and one for each older version.
func subjectsOf(t *testing.T, charts corpus.Charts) (current, older map[string]*subject) {
	h, version := newHelm(t, ""), kubeVersion(t)
	surveys := map[string]func() (*survey, error){}
	surveyWithNeeds := func(chart corpus.Chart) (*survey, error) {
		var apis []string
		for _, need := range needsOf(charts, chart.Name) {
			found, err := surveys[need]()
			if err != nil {
				return nil, err
			}
			apis = append(apis, found.apis...)
		}
		return surveyChart(h, chart, version, apis)
	}
	for _, chart := range charts {
		surveys[chart.Name] = sync.OnceValues(func() (*survey, error) { return surveyWithNeeds(chart) })
	}

	current, older = map[string]*subject{}, map[string]*subject{}
	var work errgroup.Group
	work.SetLimit(runtime.NumCPU())
	for _, chart := range charts {
		s, old := &subject{Chart: chart}, &subject{Chart: chart, fromOlder: true}
		current[chart.Name] = s
		if chart.OlderPath != "" {
			older[chart.Name] = old
		}
		work.Go(func() (err error) {
			if s.first, err = surveys[chart.Name](); err != nil {
				return err
			}
			s.second, old.second = s.first, s.first
			s.change = s.first.findChange()
			if chart.OlderPath != "" {
				old.first, err = surveyWithNeeds(old.installed())
			}
			return err
		})
	}
	require.NoError(t, work.Wait())
	return current, older
}

// needsOf returns the names of the charts that one needs, directly or not.
func needsOf(charts corpus.Charts, name string) []string {
	selected, _ := charts.Select(name) // the name is that of a chart
	return slices.DeleteFunc(selected.Names(), func(other string) bool { return other == name })
}

func kubeVersion(t *testing.T) string {
	apiServer, err := tools.Path(tools.APIServer)
	require.NoError(t, err)
	version, err := exec.Command(apiServer, "--version").Output()
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(string(version), "Kubernetes"))
}
