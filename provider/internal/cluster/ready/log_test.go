package ready

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
			Spec:   corev1.PodSpec{InitContainers: []corev1.Container{{Name: "sidecar"}, {Name: "setup"}}, Containers: []corev1.Container{{Name: "main"}, {Name: "helper"}}},
			Status: corev1.PodStatus{InitContainerStatuses: statuses(running, "sidecar", "setup"), ContainerStatuses: statuses(running, "helper", "main")},
		}
		assert.Equal(t, want, activeContainer(pod), running)
	}
}

func TestTheEndOfALogIsKeptAndNoCutShowsPartOfASecret(t *testing.T) {
	t.Parallel()
	secret := strings.Repeat("Zq 7-", 600) + "Zq"
	secrets := &podSecrets{}
	secrets.data.Add(secret)
	shown := func(log string) string {
		var end window
		for piece := range slices.Chunk([]byte(log), 5000) {
			_, _ = end.Write(piece)
			require.LessOrEqual(t, len(end), logWindow)
		}
		return lastLines(cleanEnd(string(end), func(text string) string { return secrets.clean(t.Context(), text) }))
	}
	assert.Equal(t, "a\n[secret]\nb", shown("a\r\n"+secret+"\nb\n"))
	assert.Equal(t, strings.Repeat("a\n", 9)+"b", shown(strings.Repeat("a\n", 20)+"b\n"))
	assert.Regexp(t, `^\.\.\.é+ \.\.\. é+the end$`, shown(strings.Repeat("é", 1<<20)+"the end\n"))
	for padding := 0; padding < len(secret); padding += 401 {
		for _, piece := range []string{secret, "eyJZq." + strings.Repeat("Zq", 900) + ".Zq "} {
			got := shown(strings.Repeat(piece, 100) + strings.Repeat("!", padding) + "the end")
			assert.NotContains(t, got, "Zq")
			assert.Regexp(t, `\[secret\].*the end$`, got)
			assert.Less(t, len(got), 1100)
		}
	}
}
