package ready

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log"
	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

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
