package bounds

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/faultproxy"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestAThrottledRenewalLosesNoLock(t *testing.T) {
	k, s, proxy := behindProxy(t)
	s.Templates("app", settings, e2e.Job("migrate", "{helm.sh/hook: pre-install}", "held"))
	var reads atomic.Int32
	proxy.Intercept(func(r faultproxy.Request) faultproxy.Fault {
		if r.Method != http.MethodGet || !strings.Contains(r.Path, "/leases/") {
			return faultproxy.None
		}
		if reads.Add(1) == 1 {
			return faultproxy.LongThrottle
		}
		k.Release(k.Namespace, "migrate")
		return faultproxy.None
	})
	assert.Contains(t, s.Up("--skip-preview"), "the cluster is throttling requests")
	assert.Equal(t, firstRevision, stack.History(k, "app"))
	assert.Nil(t, k.Get("Lease", "helmchain.app"))
}
