package ready

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
)

const (
	logLines = 10
	// logWidth is the most characters of a log that a progress line has.
	logWidth = 160
	// logRecord is the size of the pieces in which a node stores a long line. The kubelet counts each as a line, so what
	// it sends may start in the middle of one.
	logRecord = 16 << 10
	// spareRecords are asked for beyond logLines, so that the start of what is sent is never shown.
	spareRecords = 4
	// logWindow is the most bytes of a log that are kept.
	logWindow = spareRecords * logRecord
	// A longer line is shown by its start and its end.
	lineStart, lineEnd = 200, 800
)

// activeContainer names the one that does the work now: the first that runs, with a sidecar only as a last resort.
func activeContainer(pod *corev1.Pod) string {
	inits := slices.Clone(pod.Status.InitContainerStatuses)
	slices.Reverse(inits)
	running := map[string]bool{}
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, inits) {
		running[status.Name] = status.State.Running != nil
	}
	// Statuses are in the order of their names.
	for _, container := range pod.Spec.Containers {
		if running[container.Name] {
			return container.Name
		}
	}
	for _, status := range inits {
		if running[status.Name] {
			return status.Name
		}
	}
	if len(pod.Spec.Containers) == 0 {
		return ""
	}
	return pod.Spec.Containers[0].Name
}

// lastLine returns what a terminal would show last, where a progress bar writes over itself.
func lastLine(log string) string {
	log = strings.TrimSpace(log)
	line := []rune(strings.TrimSpace(log[strings.LastIndexAny(log, "\r\n")+1:]))
	if len(line) > logWidth {
		return string(line[:logWidth]) + "..."
	}
	return string(line)
}

// tail returns the last lines of a container's log, without secrets.
func tail(ctx context.Context, cluster *kube.Client, pod *corev1.Pod, secrets *podSecrets, container string, previous bool) (string, error) {
	if secrets.unread != nil {
		return "", secrets.unread
	}
	// LimitBytes would keep the start.
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(logLines + spareRecords))}
	stream, err := cluster.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var end window
	if _, err := io.Copy(&end, stream); err != nil {
		return "", err
	}
	if isKubeletsExcuse(string(end)) {
		return "", errors.New(string(end))
	}
	return lastLines(cleanEnd(string(end), func(text string) string { return secrets.clean(ctx, text) })), nil
}

// window keeps the last logWindow bytes that are written to it.
type window []byte

func (w *window) Write(data []byte) (int, error) {
	*w = append(*w, data...)
	*w = (*w)[max(0, len(*w)-logWindow):]
	return len(data), nil
}

// isKubeletsExcuse reports what the kubelet sends, with status 200, for a container that it has just removed.
func isKubeletsExcuse(text string) bool {
	excuses := []string{"unable to retrieve container logs for ", "failed to try resolving symlinks in path ", "failed to open log file "}
	return !strings.Contains(text, "\n") && slices.ContainsFunc(excuses, func(start string) bool { return strings.HasPrefix(text, start) })
}

// cleanEnd masks a text that, if it is long, may start inside a secret, where clean would not find that. So it is cleaned
// again from a much later start, and only the end on which both results agree is kept.
func cleanEnd(text string, clean func(string) string) string {
	whole := clean(text)
	if len(text) < logWindow/2 {
		return whole
	}
	end := clean(text[len(text)-logRecord:])
	agreed := 0
	for agreed < min(len(whole), len(end)) && whole[len(whole)-1-agreed] == end[len(end)-1-agreed] {
		agreed++
	}
	return "..." + end[len(end)-agreed:]
}

// lastLines bounds a log whose secrets are masked.
func lastLines(log string) string {
	lines := strings.Split(strings.TrimRight(log, "\r\n"), "\n")
	lines = lines[max(0, len(lines)-logLines):]
	for i, line := range lines {
		lines[i] = clipped(strings.TrimRight(line, "\r"), lineStart, lineEnd)
	}
	return strings.Join(lines, "\n")
}

// clipped keeps so many bytes from the start and from the end of a text whose secrets are masked.
func clipped(text string, start, end int) string {
	if len(text) > start+end {
		text = text[:start] + " ... " + text[len(text)-end:]
	}
	return strings.ToValidUTF8(text, "")
}
