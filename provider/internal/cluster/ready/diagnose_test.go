package ready

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/clustertest"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestOnlyAWorkloadsOwnPodsOfTheWantedRevisionCount(t *testing.T) {
	wanted := func(s *scene, workload object.Key) (names []string) {
		pods, err := podsOf(s.ctx, s.Client, s.Get(workload))
		assert.NoError(s.t, err)
		for _, pod := range pods {
			names = append(names, pod.Name)
		}
		return names
	}
	const selector = "selector: {matchLabels: {app: a}}"
	play(t, "Deployment", func(t *testing.T, s *scene) {
		web := s.workload("Deployment", "web", 0).Key
		set := func(name, revision string, owner object.Key) object.Key {
			return s.put("apps/v1 ReplicaSet "+name, fmt.Sprintf("metadata: {labels: {app: a}, annotations: {%s: %q}}", revisionAnnotation, revision), owner)
		}
		present := set("new", "2", web)
		s.pod("new", "", "Always", running, present)
		s.pod("leaving", `deletionTimestamp: "2030-01-01T00:00:00Z"`, "Always", running, present)
		s.pod("old", "", "Always", running, set("old", "1", web))
		s.pod("twin", "", "Always", running, set("twin", "2", s.workload("Deployment", "twin", 0).Key))
		s.put("v1 Pod evicted", "metadata: {labels: {app: a}}, status: {phase: Failed}", present)
		s.pod("bare", "", "Always", running)
		assert.Equal(t, []string{"new"}, wanted(s, web))
		s.put("apps/v1 Deployment web", `metadata: {annotations: {`+revisionAnnotation+`: "2"}}, spec: {`+selector+`}, status: {observedGeneration: 1}`)
		assert.Empty(t, wanted(s, web), "its controller has not seen the change")
	})
	play(t, "StatefulSet", func(t *testing.T, s *scene) {
		db := s.put("apps/v1 StatefulSet db", "spec: {"+selector+", updateStrategy: {rollingUpdate: {partition: 1}}}, status: {observedGeneration: 1, updateRevision: new}")
		for i, revision := range []string{"old", "old", "new"} {
			s.pod(fmt.Sprint("db-", i), "labels: {app: a, controller-revision-hash: "+revision+"}", "Always", running, db)
		}
		assert.Equal(t, []string{"db-0", "db-2"}, wanted(s, db))
	})
	play(t, "DaemonSet", func(t *testing.T, s *scene) {
		agent := func(updated int) object.Key {
			return s.put("apps/v1 DaemonSet agent", fmt.Sprintf(`metadata: {annotations: {deprecated.daemonset.template.generation: "2"}}, spec: {%s},
status: {observedGeneration: 1, currentNumberScheduled: 2, updatedNumberScheduled: %d}`, selector, updated))
		}
		s.pod("a", `labels: {app: a, pod-template-generation: "1"}`, "Always", running, agent(1))
		s.pod("b", `labels: {app: a, pod-template-generation: "2"}`, "Always", running, agent(1))
		assert.Equal(t, []string{"b"}, wanted(s, agent(1)))
		assert.Equal(t, []string{"a", "b"}, wanted(s, agent(2)))
	})
}

func TestAHoldupIsShownEarlyAndToldOnce(t *testing.T) {
	pod := func(s *scene, db Target, state string) object.Key {
		return s.pod("db-0", "labels: {app: a, controller-revision-hash: new}", "Always", state, db.Key)
	}
	play(t, "an image that can't be pulled, and then can", func(t *testing.T, s *scene) {
		db := s.workload("StatefulSet", "db", 0)
		pod(s, db, waitsFor("ErrImagePull", "not found"))
		s.at(3, func() { pod(s, db, waitsFor("ImagePullBackOff", "later")) })
		s.at(200, func() { s.workload("StatefulSet", "db", 1) })
		_, err := s.wait(db)
		assert.NoError(t, err)
		const line = "stage: waiting for StatefulSet ns/db (0 of 1 pods are ready)"
		assert.Equal(t, []string{line, line + ": pod db-0 has container main in ErrImagePull: not found", line + ": pod db-0 has container main in ImagePullBackOff: later"}, s.lines)
		assert.Equal(t, []string{"StatefulSet ns/db is not ready yet: pod db-0 has container main in ErrImagePull: not found"}, s.infos)
	})
	for seconds, infos := range map[float64]int{140: 0, 200: 1} {
		play(t, fmt.Sprint("a volume that mounts at ", seconds), func(t *testing.T, s *scene) {
			db := s.workload("StatefulSet", "db", 0)
			s.warn(pod(s, db, waitsFor("ContainerCreating", "")), "FailedMount", "not\nattached")
			s.at(seconds, func() { s.workload("StatefulSet", "db", 1) })
			_, err := s.wait(db)
			assert.NoError(t, err)
			assert.Contains(t, s.lines[1], "pod db-0 can't start: FailedMount: not attached")
			assert.Len(t, s.infos, infos)
		})
	}
	play(t, "a pod that can't be created, behind many that are only slow", func(t *testing.T, s *scene) {
		targets := []Target{s.workload("StatefulSet", "db", 0)}
		for i := range 3 * inspections {
			targets = append(targets, s.workload("Deployment", fmt.Sprint("web", i), 0))
		}
		s.warn(targets[0].Key, "FailedCreate", "exceeded quota")
		_, err := s.wait(targets...)
		assert.Contains(t, s.lines[1], "and 11 more; StatefulSet ns/db: FailedCreate: exceeded quota")
		assert.ErrorContains(t, err, "event: FailedCreate: exceeded quota")
	})
	play(t, "not once it has been created", func(t *testing.T, s *scene) {
		db := s.workload("StatefulSet", "db", 0)
		s.warn(db.Key, "FailedCreate", "exceeded quota")
		s.at(3, func() {
			s.put("v1 Pod db-0", `metadata: {labels: {app: a, controller-revision-hash: new}}, status: {conditions: [{type: Ready, status: "True"}]}`, db.Key)
		})
		_, _ = s.wait(db)
		assert.NotContains(t, s.lines[len(s.lines)-1], "quota")
		assert.Empty(t, s.infos)
	})
	play(t, "without the right to read pods or events", func(t *testing.T, s *scene) {
		s.Fail("list Pod ns/", clustertest.Always, forbidden)
		s.Fail("list Event ns/", clustertest.Always, forbidden)
		s.at(200, func() { s.workload("StatefulSet", "db", 1) })
		_, err := s.wait(s.workload("StatefulSet", "db", 0))
		assert.NoError(t, err)
		assert.Equal(t, []string{"list Pod", "list Event"}, slices.DeleteFunc(s.requests, func(r string) bool { return strings.HasSuffix(r, "StatefulSet") }))
	})
}

func TestARefusalInOnePlaceHidesNothingElsewhere(t *testing.T) {
	play(t, "ReplicaSets", func(t *testing.T, s *scene) {
		s.Fail("list ReplicaSet ns/", clustertest.Always, forbidden)
		db := s.workload("StatefulSet", "db", 0)
		s.at(20, func() {
			s.pod("db-0", "labels: {app: a, controller-revision-hash: new}", "Always", waitsFor("ErrImagePull", "not found"), db.Key)
		})
		_, _ = s.wait(db, s.workload("Deployment", "web", 0))
		assert.Equal(t, []string{"StatefulSet ns/db is not ready yet: pod db-0 has container main in ErrImagePull: not found"}, s.infos)
	})
}

func TestWhatAContainerPrintsIsMaskedOrLeftOut(t *testing.T) {
	const printed = "it failed: pin 4711, token eyJhbGci.eyJzdWIi.c2ln"
	// The kubelet keeps the first 10 kB of a probe's output.
	cut := printed + strings.Repeat(" .", 5000) + " correct hor"
	for name, c := range map[string]struct{ state, reason, message string }{
		"a probe":          {running, probeFailed, printed},
		"one that was cut": {running, probeFailed, cut},
		"one that warns":   {running, "ProbeWarning", printed},
		"a postStart hook": {state: waitsFor("PostStartHookError", printed) + ", lastState: " + exited(137, 1, "Error")},
		"a command that can't start": {
			fmt.Sprintf("{terminated: {exitCode: 128, reason: StartError, message: %q}}", printed), "Failed", printed,
		},
	} {
		for secret, isReadable := range map[string]bool{"login": true, "another": false} {
			play(t, name+", and there is the Secret "+secret, func(t *testing.T, s *scene) {
				s.put("v1 Secret "+secret, "data: {pin: NDcxMQ==, phrase: Y29ycmVjdCBob3JzZQ==}")
				pod := s.put("v1 Pod p", `spec: {containers: [{name: main, envFrom: [{secretRef: {name: login}}]}]},
status: {containerStatuses: [{name: main, state: `+c.state+`}]}`)
				if c.reason != "" {
					s.warn(pod, c.reason, c.message)
				}
				_, err := s.wait(Target{Key: pod, Check: builtIn(object.Pod)})
				assert.NotRegexp(t, "4711|eyJ|correct", fmt.Sprint(s.lines, s.infos, err))
				assert.Equal(t, isReadable, strings.Contains(err.Error(), "pin [secret], token [secret]"), err)
			})
		}
	}
	play(t, "a container that has never run has printed nothing", func(t *testing.T, s *scene) {
		pod := s.put("v1 Pod p", `spec: {containers: [{name: main, envFrom: [{secretRef: {name: login}}]}]},
status: {containerStatuses: [{name: main, state: `+waitsFor("CreateContainerConfigError", "no secret login")+`}]}`)
		s.warn(pod, "Failed", "no secret login")
		_, err := s.wait(Target{Key: pod, Check: builtIn(object.Pod)})
		assert.ErrorContains(t, err, "CreateContainerConfigError: no secret login\n  event: Failed: no secret login")
	})
}

func TestAJobsFailureIsExplainedAfterItsPodHasGone(t *testing.T) {
	const deleted = `deletionTimestamp: "2000-01-01T00:00:00Z"`
	const onFailure = "template: {spec: {restartPolicy: OnFailure}}"
	retry := running + ", restartCount: 1, lastState: " + exited(3, 0, "Error")
	play(t, "it has run out of tries", func(t *testing.T, s *scene) {
		job := s.job(onFailure, "")
		s.pod("p", "", "OnFailure", running, job)
		s.SetLog("p/main", "starting again\n")
		s.SetLog("p/main/previous", "no such table\n")
		s.at(10.1, func() { s.pod("p", "", "OnFailure", retry, job) })
		s.at(10.2, func() { s.Remove(s.pod("p", deleted, "OnFailure", exited(137, 1, unknownExit), job)) })
		s.at(10.3, func() { s.job(onFailure, outOfTries) })
		target := s.trail(job)
		// A Job of the manifest is awaited only once all else has been written.
		target.Trail.recorder.running.Wait()
		_, err := s.wait(target)
		assert.EqualError(t, err, "Job ns/job is not ready: it failed: BackoffLimitExceeded: pod p has container main that exited with code 3 (Error)\n  log: no such table")
	})
	play(t, "behind a proxy, its pod fails and goes between two reads", func(t *testing.T, s *scene) {
		s.BufferWatches(object.Pod)
		job := s.job(onFailure, "")
		s.pod("p", "", "OnFailure", running, job)
		s.at(10.1, func() { s.Remove(s.pod("p", "", "OnFailure", retry, job)) })
		s.at(10.2, func() { s.job(onFailure, outOfTries) })
		_, err := s.wait(s.trail(job))
		assert.ErrorContains(t, err, "pod p has container main that exited with code 3")
	})
	for name, buffered := range map[string]bool{"its deadline has passed": false, "the same behind a proxy": true} {
		play(t, name, func(t *testing.T, s *scene) {
			if buffered {
				s.BufferWatches(object.Pod, object.Job)
			}
			job := s.job("activeDeadlineSeconds: 20", "")
			s.at(0.5, func() { s.pod("p", "", "Never", running, job) })
			s.at(15, func() { s.SetLog("p/main", "waiting for a lock\n") })
			s.at(20.1, func() {
				s.pod("p", deleted, "Never", running, job)
				s.Remove(s.pod("p", `deletionTimestamp: "2030-01-01T00:00:02Z"`, "Never", exited(143, 1, "Error"), job))
			})
			s.at(20.2, func() { s.job("activeDeadlineSeconds: 20", outOfTime) })
			_, err := s.wait(s.trail(job))
			assert.EqualError(t, err, "Job ns/job is not ready: it failed: DeadlineExceeded: pod p has container main still running\n  log: waiting for a lock")
		})
	}
	play(t, "a second try hangs", func(t *testing.T, s *scene) {
		job := s.job("", "")
		s.pod("first", "", "Never", exited(3, 0, "Error"), job)
		s.at(5, func() { s.pod("again", "", "Never", running, job) })
		s.SetLog("first/main", "no such table\n")
		s.SetLog("again/main", "waiting for a lock\n")
		_, err := s.wait(s.trail(job))
		assert.ErrorContains(t, err, "code 3 (Error)\n  log: no such table\n  the next try, in pod again, has not finished\n  log: waiting for a lock")
		assert.NotContains(t, s.requests, "watch Pod", "its pods stay")
	})
	play(t, "the kubelet has removed the container", func(t *testing.T, s *scene) {
		job := s.job("", outOfTries)
		s.pod("p", "", "Never", exited(3, 0, "Error"), job)
		s.SetLog("p/main", "unable to retrieve container logs for the audit")
		_, err := s.wait(s.trail(job))
		assert.ErrorContains(t, err, "log: unable to retrieve container logs for the audit")
		s.LoseLog("p/main")
		_, err = s.wait(s.trail(job))
		assert.Regexp(t, `code 3 \(Error\)$`, err.Error())
	})
}
