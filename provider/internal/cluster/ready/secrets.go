package ready

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// quoteLength is the most bytes of a message that are shown.
const quoteLength = 1000

// podSecrets is what a pod has been given to read, and so may print.
type podSecrets struct {
	data redact.Set
	// unread says what else it has, if there is anything. Its log is then not shown.
	unread error
}

func (i *inspector) secretsOf(ctx context.Context, pod *corev1.Pod) *podSecrets {
	// A container reads the Secrets as it starts, and by then one may have come or changed.
	key := string(pod.UID)
	for _, c := range containersOf(pod) {
		key += fmt.Sprint(" ", c.RestartCount, c.State.Waiting == nil)
	}
	if known, ok := i.secrets.Load(key); ok {
		return known.(*podSecrets)
	}
	secrets := readSecrets(ctx, i.cluster, pod)
	if ctx.Err() == nil {
		i.secrets.Store(key, secrets)
	}
	return secrets
}

// readSecrets reads a pod's Secrets, and keeps their data out of ctx's messages too, since an event may quote it.
func readSecrets(ctx context.Context, cluster *kube.Client, pod *corev1.Pod) *podSecrets {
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

// quote puts what the cluster says on one line, without secrets. Only its start is kept, since the kubelet may have cut
// its end inside a secret.
func quote(ctx context.Context, text string) string {
	return clipped(strings.Join(strings.Fields(log.Clean(ctx, text)), " "), quoteLength, 0)
}

// quoteAbout is quote for a message about a pod. One that may hold a container's output or its command line, as that of
// a probe or a postStart hook does, is masked or left out as a log is.
func (i *inspector) quoteAbout(ctx context.Context, pod *corev1.Pod, message string, isOutput bool) string {
	if pod == nil || message == "" {
		return quote(ctx, message)
	}
	switch secrets := i.secretsOf(ctx, pod); {
	case !isOutput:
		return quote(ctx, message)
	case secrets.unread == nil:
		return quote(ctx, secrets.clean(ctx, message))
	}
	return ""
}

// mayHoldOutput reports an event about a container that may have run. A back-off quotes only names, which a Secret may hold too.
func mayHoldOutput(event corev1.Event, pod *corev1.Pod) bool {
	if pod == nil || event.InvolvedObject.FieldPath == "" {
		return false
	}
	hasNeverRun := slices.ContainsFunc(containersOf(pod), func(c container) bool { return c.isSubjectOf(event) && c.hasNeverRun() })
	return !hasNeverRun && event.Reason != backOff
}
