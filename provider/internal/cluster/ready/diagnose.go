package ready

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const eventCount = 3

// logSource is one run of a container.
type logSource struct {
	pod       *corev1.Pod
	container string
	previous  bool
	// isRetry marks the run that has followed the one that failed.
	isRetry bool
}

// logs returns those that say more about a finding: its container's, and that of a Job's next try if one is running.
func (f finding) logs() []logSource {
	if f.container == "" {
		return nil
	}
	sources := []logSource{{pod: f.pod, container: f.container, previous: f.previous}}
	newest := byAge(f.pods)[len(f.pods)-1]
	isRunning := slices.ContainsFunc(containersOf(newest), func(c container) bool { return c.Name == f.container && c.State.Running != nil })
	isLaterRun := f.severity == broken && (newest != f.pod || f.previous)
	if isRunning && isLaterRun && runsToItsEnd(newest) {
		sources = append(sources, logSource{pod: newest, container: f.container, isRetry: true})
	}
	return sources
}

// describe words a finding in one line, without secrets.
func (i *inspector) describe(ctx context.Context, f finding) string {
	if f.pod == nil {
		return quote(ctx, f.text)
	}
	return sentence("pod "+f.pod.Name+" "+quote(ctx, f.text), i.quoteAbout(ctx, f.pod, f.message, f.isOutput))
}

// diagnose says what is wrong with a target's pods, with their events and last log lines. It may say nothing.
func (i *inspector) diagnose(ctx context.Context, seen observation) (text string) {
	if object.HasEnded(seen.live.Object) {
		seen.recorder.finish(ctx)
	}
	f := i.inspect(ctx, seen)
	if f.pod != nil {
		text = ": " + i.describe(ctx, f)
	}
	text += i.eventLines(ctx, f.pod, f.warnings)
	// A Job that has run out of tries stops the next one as it starts.
	outOfTries := object.Condition(seen.live.Object, "Failed")["reason"] == batchv1.JobReasonBackoffLimitExceeded
	for _, source := range f.logs() {
		if source.isRetry && outOfTries {
			break
		}
		if source.isRetry {
			text += "\n  the next try, in pod " + source.pod.Name + ", has not finished"
		}
		text += i.logLines(ctx, source, seen.recorder)
	}
	return text
}

// eventLines quotes the latest warnings, which are about a pod unless that is nil.
func (i *inspector) eventLines(ctx context.Context, pod *corev1.Pod, warnings []corev1.Event) (text string) {
	warnings = slices.DeleteFunc(slices.Clone(warnings), func(event corev1.Event) bool { return event.Reason == killing })
	for _, event := range warnings[max(0, len(warnings)-eventCount):] {
		text += "\n  event: " + sentence(event.Reason, i.quoteAbout(ctx, pod, event.Message, mayHoldOutput(event, pod)))
	}
	return text
}

func (i *inspector) logLines(ctx context.Context, source logSource, recorded *recorder) (text string) {
	end := cmp.Or(i.logOf(ctx, source), recorded.logOf(source))
	if end == "" && source.previous {
		// The run that was the last when the pod was read is removed as soon as the next one ends.
		source.previous = false
		end = i.logOf(ctx, source)
	}
	if unread := i.secretsOf(ctx, source.pod).unread; end == "" && unread != nil {
		return fmt.Sprintf("\n  the log of container %s is not shown: %v", source.container, unread)
	}
	for line := range strings.Lines(end) {
		text += "\n  log: " + strings.TrimSuffix(line, "\n")
	}
	return text
}

// Logs returns the last log lines of a Job's or a Pod's containers.
func Logs(ctx context.Context, cluster *kube.Client, live *unstructured.Unstructured) (text string) {
	i := &inspector{cluster: cluster}
	pods, _ := podsOf(ctx, cluster, live)
	for _, pod := range byAge(pods) {
		for _, container := range pod.Spec.Containers {
			text += i.logLines(ctx, logSource{pod: pod, container: container.Name}, nil)
		}
	}
	return text
}
