package ready

import (
	"context"
	"io"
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
func tail(ctx context.Context, cluster *kube.Client, source logSource, secrets *podSecrets) (string, error) {
	if secrets.unread != nil {
		return "", secrets.unread
	}
	end, err := readLog(ctx, cluster, source, logLines+spareRecords)
	if err != nil {
		return "", err
	}
	// For a container that it has just removed, the kubelet sends an unfinished line of its own, with status 200.
	// It does so even when asked for no lines, which tells that from a log.
	if end != "" && !strings.Contains(end, "\n") {
		if excuse, err := readLog(ctx, cluster, source, 0); excuse != "" || err != nil {
			return "", err
		}
	}
	return lastLines(cleanEnd(end, func(text string) string { return secrets.clean(ctx, text) })), nil
}

func readLog(ctx context.Context, cluster *kube.Client, source logSource, lines int64) (string, error) {
	// LimitBytes would keep the start.
	options := &corev1.PodLogOptions{Container: source.container, Previous: source.previous, TailLines: &lines}
	stream, err := cluster.Typed.CoreV1().Pods(source.pod.Namespace).GetLogs(source.pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var end window
	_, err = io.Copy(&end, stream)
	return string(end), err
}

// window keeps the last logWindow bytes that are written to it.
type window []byte

func (w *window) Write(data []byte) (int, error) {
	*w = append(*w, data...)
	*w = (*w)[max(0, len(*w)-logWindow):]
	return len(data), nil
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
