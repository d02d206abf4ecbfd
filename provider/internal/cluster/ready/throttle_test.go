package ready

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
)

func TestAWaitDoesNotTimeOutOnWhatThrottlingHides(t *testing.T) {
	for name, replicas := range map[string]int{"ready meanwhile": 1, "still not ready": 0} {
		play(t, name, func(t *testing.T, s *scene) {
			web := s.workload("Deployment", "web", 0)
			s.at(1, func() { s.workload("Deployment", "web", replicas) })
			end := time.Now().Add(6 * time.Minute)
			s.Intercept(func(clustertest.Request) error {
				if time.Now().Before(end) {
					return apierrors.NewTooManyRequests("slow down", 8)
				}
				return nil
			})
			_, err := s.wait(web)
			if replicas == 1 {
				assert.NoError(t, err)
			} else {
				assert.EqualError(t, err, "Deployment ns/web is not ready after 5m0s: 0 of 1 new pods are ready")
			}
		})
	}
}
