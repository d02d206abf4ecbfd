package ready

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

var forbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no right"))

func TestAllMustBeReadyAtOnce(t *testing.T) {
	for name, prepare := range map[string]func(*scene){
		"watched":               func(*scene) {},
		"with one watch late":   func(s *scene) { s.BufferWatches(object.Deployment) },
		"with no right to list": func(s *scene) { s.Fail("list Deployment ns/", clustertest.Always, forbidden) },
	} {
		relapse := func(s *scene) []Target {
			prepare(s)
			s.at(100.1, func() { s.workload("Deployment", "flaky", 0) })
			s.at(100.2, func() { s.workload("StatefulSet", "slow", 1) })
			return []Target{s.workload("Deployment", "flaky", 1), s.workload("StatefulSet", "slow", 0)}
		}
		play(t, name, func(t *testing.T, s *scene) {
			_, err := s.wait(relapse(s)...)
			assert.EqualError(t, err, "Deployment ns/flaky is not ready after 5m0s: 0 of 1 new pods are ready")
		})
		play(t, name+", and one recovers", func(t *testing.T, s *scene) {
			s.at(110, func() { s.workload("Deployment", "flaky", 1) })
			seconds, err := s.wait(relapse(s)...)
			assert.NoError(t, err)
			assert.InDelta(t, 115, seconds, 5)
		})
	}
	play(t, "one that is deleted is not ready", func(t *testing.T, s *scene) {
		web := s.workload("Deployment", "web", 1)
		s.at(1, func() { s.Remove(web.Key) })
		s.at(2, func() { s.workload("Deployment", "slow", 1) })
		_, err := s.wait(web, s.workload("Deployment", "slow", 0))
		assert.EqualError(t, err, "Deployment ns/web is not ready after 5m0s: it doesn't exist")
	})
	play(t, "what has ended for good stays done", func(t *testing.T, s *scene) {
		job := s.trail(s.job("", ""))
		pod := s.put("v1 Pod once", "status: {phase: Succeeded}")
		old := s.put("v1 ConfigMap old", "")
		gone := Gone(old, "v1", string(s.Get(old).GetUID()), time.Now)
		s.at(1, func() {
			for _, key := range []object.Key{s.job("", complete), pod, old} {
				s.Remove(key)
			}
		})
		s.at(2, func() { s.put("v1 ConfigMap old", "") })
		s.at(3, func() { s.workload("Deployment", "slow", 1) })
		seconds, err := s.wait(job, Target{Key: pod, Check: builtIn(object.Pod)}, gone, s.workload("Deployment", "slow", 0))
		assert.NoError(t, err)
		assert.Equal(t, 3.0, seconds)
	})
	play(t, "even if it can't be read for a moment", func(t *testing.T, s *scene) {
		pod := s.put("v1 Pod once", "status: {phase: Succeeded}")
		s.at(1.5, func() { s.Remove(pod) })
		s.at(3.5, func() { s.Fail("list Pod ns/", 2, apierrors.NewBadRequest("not now")) })
		s.at(20, func() { s.workload("Deployment", "slow", 1) })
		_, err := s.wait(Target{Key: pod, Check: builtIn(object.Pod)}, s.workload("Deployment", "slow", 0))
		assert.NoError(t, err)
	})
	play(t, "what is ready at the start costs one request for each kind", func(t *testing.T, s *scene) {
		_, err := s.wait(s.workload("Deployment", "a", 1), s.workload("Deployment", "b", 1), s.workload("StatefulSet", "c", 1))
		assert.NoError(t, err)
		assert.ElementsMatch(t, []string{"list Deployment", "list StatefulSet"}, s.requests)
	})
}

func TestAWaitDoesNotDependOnItsWatch(t *testing.T) {
	for name, c := range map[string]struct {
		// start returns the target, and what ends the wait for it.
		start func(*scene) (Target, func())
		err   string
	}{
		"readiness": {start: func(s *scene) (Target, func()) {
			return s.workload("Deployment", "web", 0), func() { s.workload("Deployment", "web", 1) }
		}},
		"a deletion": {start: func(s *scene) (Target, func()) {
			key := s.workload("Deployment", "web", 0).Key
			return Gone(key, "v1", string(s.Get(key).GetUID()), time.Now), func() { s.Remove(key) }
		}},
		"a hook": {start: func(s *scene) (Target, func()) { return s.trail(s.job("", "")), func() { s.job("", complete) } }},
		"a hook that deletes itself": {start: func(s *scene) (Target, func()) {
			return s.trail(s.job("", "")), func() { s.Remove(s.job("", complete)) }
		}},
		"one that does so after a failure": {err: "it failed: BackoffLimitExceeded", start: func(s *scene) (Target, func()) {
			return s.trail(s.job("", "")), func() { s.Remove(s.job("", outOfTries)) }
		}},
		"one that someone deletes": {err: "it was deleted before its outcome was seen", start: func(s *scene) (Target, func()) {
			return s.trail(s.job("", "")), func() { s.Remove(s.job("", "")) }
		}},
	} {
		for at, lateness := range map[float64]float64{0.1: 2, 10.5: 3, 100: 11, 299.9: 1.2} {
			play(t, fmt.Sprint(name, " at ", at), func(t *testing.T, s *scene) {
				s.BufferWatches(object.Deployment, object.Job)
				target, end := c.start(s)
				s.at(at, end)
				seconds, err := s.wait(target)
				if c.err == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, c.err)
				}
				assert.LessOrEqual(t, seconds, at+lateness)
			})
		}
	}
}

func TestAPodOnASilentNodeIsAwaitedOnlyForItsGracePeriod(t *testing.T) {
	play(t, "30 s", func(t *testing.T, s *scene) {
		pod := s.pod("p", `deletionTimestamp: "2000-01-01T00:00:30Z", deletionGracePeriodSeconds: 30`, "Always", running)
		seconds, err := s.wait(Stopped(pod, string(s.Get(pod).GetUID()), time.Now))
		assert.NoError(t, err)
		assert.InDelta(t, 30+kubeletLag.Seconds(), seconds, 1)
	})
}

func TestALongWaitForManyObjectsCostsLittle(t *testing.T) {
	play(t, "40 Deployments", func(t *testing.T, s *scene) {
		var targets []Target
		for i := range 40 {
			targets = append(targets, s.workload("Deployment", fmt.Sprint("web", i), 0))
		}
		_, err := s.wait(targets...)
		assert.ErrorIs(t, err, ErrTimeout)
		assert.Equal(t, 1, s.times("watch Deployment"))
		assert.Less(t, s.times("list Deployment"), 50, "Helm would look 150 times at each")
		assert.Less(t, s.times("list Pod"), 50*inspections+len(targets))
	})
}

func TestAnOrdinaryWaitCostsLessThanHelms(t *testing.T) {
	play(t, "4 Deployments that take 20 s", func(t *testing.T, s *scene) {
		var targets []Target
		for i := range 4 {
			targets = append(targets, s.workload("Deployment", fmt.Sprint("web", i), 0))
			s.at(float64(5*i+5), func() { s.workload("Deployment", fmt.Sprint("web", i), 1) })
		}
		_, err := s.wait(targets...)
		assert.NoError(t, err)
		assert.Less(t, len(s.requests), 56, "Helm makes two for each, up to the first that is not ready, every 2 s")
	})
	play(t, "a watch that brings changes needs no check", func(t *testing.T, s *scene) {
		for i := range 60 {
			s.at(float64(i)/2+0.1, func() { s.workload("Deployment", "web", i/59) })
		}
		_, err := s.wait(s.workload("Deployment", "web", 0))
		assert.NoError(t, err)
		assert.Equal(t, 1, s.times("list Deployment"))
	})
}
