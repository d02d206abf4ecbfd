package chain

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAnUpdateReadsTheRecordsOfUnchangedChartsTogether(t *testing.T) {
	k, s := shared.New(t)
	proxy := faultproxy.New(t, k.Cluster)
	s.Kubeconfig(stack.InNamespace(proxy.Kubeconfig, k.Namespace))
	s.Templates("app")
	var charts []string
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		charts = append(charts, stack.Chart(name, "chart: ./app"))
	}
	s.Resources(charts...)
	s.Up("--skip-preview")

	// Each read waits for another to join it. The first may be alone, if the other Charts are not registered by then.
	met, meet := context.WithCancel(t.Context())
	defer meet()
	var reads, waiting atomic.Int32
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if !strings.HasSuffix(r.Path, "/secrets") {
			return faultproxy.None
		}
		reads.Add(1)
		defer waiting.Add(-1)
		if waiting.Add(1) > 1 {
			meet()
		}
		select {
		case <-met.Done():
		case <-time.After(2 * time.Second):
		}
		return faultproxy.None
	})
	s.Up("--skip-preview", "--expect-no-changes")
	assert.Error(t, met.Err(), "no two reads were under way at once")
	assert.EqualValues(t, len(charts), reads.Load())
}
