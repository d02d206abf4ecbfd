package ready

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
)

func TestLastLineIsWhatATerminalWouldShowLast(t *testing.T) {
	t.Parallel()
	for log, want := range map[string]string{
		"": "", "a\nb\n\n": "b", "10%\r20%\r": "20%", strings.Repeat("é", 200): strings.Repeat("é", logWidth) + "...",
	} {
		assert.Equal(t, want, lastLine(log))
	}
}

func TestTheLogIsThatOfTheContainerAtWork(t *testing.T) {
	t.Parallel()
	statuses := func(running string, names ...string) (all []corev1.ContainerStatus) {
		for _, name := range names {
			all = append(all, corev1.ContainerStatus{Name: name})
			if strings.Contains(running, name) {
				all[len(all)-1].State.Running = &corev1.ContainerStateRunning{}
			}
		}
		return all
	}
	for running, want := range map[string]string{"": "main", "sidecar setup": "setup", "sidecar helper main": "main", "sidecar helper": "helper"} {
		pod := &corev1.Pod{
			Spec:   corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}, {Name: "helper"}}},
			Status: corev1.PodStatus{InitContainerStatuses: statuses(running, "sidecar", "setup"), ContainerStatuses: statuses(running, "helper", "main")},
		}
		assert.Equal(t, want, activeContainer(pod), running)
	}
}
