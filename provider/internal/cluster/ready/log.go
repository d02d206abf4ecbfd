package ready

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	logInterval = time.Second
	// logWidth is the most characters of a log that a progress line has.
	logWidth = 160
	logBytes = 16 << 10
)

// followLog keeps the last line that a Job or a Pod has logged in last, until ctx ends. Credentials may do without logs.
func followLog(ctx context.Context, cluster *kube.Client, trail *Trail, last *atomic.Pointer[string]) {
	ticker := time.NewTicker(logInterval)
	defer ticker.Stop()
	known := map[types.UID]*podSecrets{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		pods, err := podsOf(ctx, cluster, trail.latest())
		if len(pods) > 0 {
			pod := &pods[0]
			secrets := known[pod.UID]
			if secrets == nil {
				secrets = secretsOf(ctx, cluster, pod)
			}
			// Until its containers start, a Secret may still come or change.
			if pod.Status.Phase != corev1.PodPending {
				known[pod.UID] = secrets
			}
			var text string
			text, err = tail(ctx, cluster, pod, secrets, activeContainer(pod), false)
			if line := lastLine(text); line != "" {
				last.Store(&line)
			}
		}
		if apierrors.IsForbidden(err) {
			return
		}
	}
}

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

// tail returns the end of a container's log, without secrets.
func tail(ctx context.Context, cluster *kube.Client, pod *corev1.Pod, secrets *podSecrets, container string, previous bool) (string, error) {
	if secrets.unread != nil {
		return "", secrets.unread
	}
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: new(int64(logLines)), LimitBytes: new(int64(logBytes))}
	data, err := cluster.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if err != nil {
		return "", err
	}
	text := string(data)
	if len(data) >= logBytes {
		// The limit may have cut a secret in two, and half of one would not be found.
		text = text[:strings.LastIndexAny(text, " \r\n")+1] + "..."
	}
	return secrets.clean(ctx, text), nil
}

// podSecrets is what a pod has been given to read, and so may print.
type podSecrets struct {
	data redact.Set
	// unread says what else it has, if there is anything. Its log is then not shown.
	unread error
}

// secretsOf reads a pod's Secrets, and keeps their data out of ctx's messages too, since an event may quote it.
func secretsOf(ctx context.Context, cluster *kube.Client, pod *corev1.Pod) *podSecrets {
	secrets := &podSecrets{}
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&pod.Spec)
	secrets.unread = err
	if slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.CSI != nil }) {
		secrets.unread = errors.New("the pod has a CSI volume, which may hold secrets")
	}
	log.Secrets(ctx).AddNames(pod.Namespace, pod.Name)
	for name, optional := range object.PodSecrets(spec) {
		secret, err := cluster.Typed.CoreV1().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			if !optional || !apierrors.IsNotFound(err) {
				secrets.unread = fmt.Errorf("the pod's Secret %s can't be read, and so can't be masked", name)
			}
			continue
		}
		log.Secrets(ctx).AddNames(name)
		for _, value := range secret.Data {
			secrets.data.Add(string(value))
			log.Secrets(ctx).AddData(string(value))
		}
	}
	return secrets
}

// webToken is the form of a service account's token, which the kubelet makes for the pod and no Secret holds.
var webToken = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+(\.[\w-]*)?`)

func (s *podSecrets) clean(ctx context.Context, output string) string {
	return log.Secrets(ctx).Clean(webToken.ReplaceAllLiteralString(s.data.Clean(output), redact.Mask))
}
