package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const twoClaims = "volumeClaimTemplates: [{metadata: {name: a}}, {metadata: {name: b}}]"

// mounting makes pods from "NAME:VOLUMES". Each letter is a claim's template, or in upper case a volume that is no claim.
func mounting(line string) (pods []corev1.Pod) {
	for _, word := range strings.Fields(line) {
		var pod corev1.Pod
		var volumes string
		pod.Name, volumes, _ = strings.Cut(word, ":")
		for _, letter := range strings.Split(volumes, "") {
			volume := corev1.Volume{Name: strings.ToLower(letter)}
			if volume.Name == letter {
				volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: letter + "-" + pod.Name}
			}
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
		pods = append(pods, pod)
	}
	return pods
}

func TestPodsThatLackAClaimAreReplacedOnceThoseBelowAreReady(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ spec, pods, want string }{
		"all lack one":    {"replicas: 2", "db-1:a db-0:a", "db-0! db-1!"},
		"none does":       {"replicas: 2", "db-0:ab db-1:abc", ""},
		"cut short":       {"replicas: 3", "db-0:ab db-1:a db-2:ab", "db-0 db-1!"},
		"one is missing":  {"replicas: 2", "db-1:a", "db-0 db-1!"},
		"not a claim":     {"replicas: 1", "db-0:aB", "db-0!"},
		"scaled down too": {"serviceName: db", "db-0:a db-1:a", "db-0!"},
		"counted from 5":  {"replicas: 2, ordinals: {start: 5}", "db-0:a db-6:a", "db-5 db-6!"},
		"another's pod":   {"replicas: 2", "db-tool-0:a", ""},
		"OnDelete":        {"updateStrategy: {type: OnDelete}", "db-0:a", ""},
	} {
		var got []string
		for _, turn := range PodTurns(with(stub("StatefulSet.apps ns/db"), "spec: {"+twoClaims+", "+c.spec+"}").Unstructured, mounting(c.pods)) {
			if turn.Stale != nil {
				turn.Key.Name = turn.Stale.Name + "!"
			}
			got = append(got, turn.Key.Name)
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestOnlyAStatefulSetThatMayBeRecreatedHasItsPodsLookedAt(t *testing.T) {
	t.Parallel()
	set := with(stub("StatefulSet.apps ns/db"), "spec: {"+twoClaims+"}")
	for name, want := range map[string]string{"db": "update db", "other": ""} {
		policy := Policy{Recreate: []object.Selector{{Kind: "StatefulSet", Name: name}}}
		assert.Equal(t, want, outline(upgrading(set, set, set, false, policy).Remounts()), name)
	}
}
