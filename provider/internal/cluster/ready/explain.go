package ready

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/kube"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const diagnosisTime = 5 * time.Second

// waitError keeps the cause of a wait's end for errors.Is, and reads as the list of objects.
type waitError struct {
	text  string
	cause error
}

func (e *waitError) Error() string { return e.text }
func (e *waitError) Unwrap() error { return e.cause }

// explain builds the error for the objects that are still open. A nil cause means that one of them failed.
func (w Wait) explain(ctx context.Context, open map[object.Key]observation, cause error) error {
	if cause == nil {
		maps.DeleteFunc(open, func(_ object.Key, s observation) bool { return !s.status.Failed })
	}
	if len(open) == 0 {
		return nil
	}
	suffix := ""
	if errors.Is(cause, ErrTimeout) && ctx.Err() == nil {
		suffix = " after " + w.Timeout.String()
	}
	// After Ctrl-C there is no time to ask the cluster why. After a deadline there is.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTime)
	defer cancel()
	keys := slices.SortedFunc(maps.Keys(open), object.Compare)
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = fmt.Sprintf("%s is not %s%s: %s", key, w.Goal, suffix, open[key].status.Reason)
	}
	inspect := &inspector{cluster: w.Cluster}
	_ = kube.Each(asking, keys, func(i int, key object.Key) error {
		switch live := open[key].live; {
		case live == nil || interrupted:
		case w.Goal != "gone":
			lines[i] += inspect.diagnose(asking, open[key])
		case key.GroupKind == object.Namespace:
			lines[i] += obstacles(asking, w.Cluster, key.Name)
		case key.GroupKind == object.Pod:
			lines[i] += inspect.lingeringPod(asking, key)
		}
		return nil
	})
	if ctx.Err() != nil {
		lines = slices.Insert(lines, 0, context.Cause(ctx).Error())
	}
	return &waitError{text: strings.Join(lines, "\n"), cause: cause}
}

// obstacles quotes what Kubernetes says is holding up a namespace's deletion.
func obstacles(ctx context.Context, cluster *kube.Client, name string) string {
	namespace, err := cluster.Typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	var text string
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			text += fmt.Sprintf("\n  %s: %s", condition.Type, condition.Message)
		}
	}
	return text
}
