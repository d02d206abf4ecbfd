package release

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"sync"

	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
)

// HelmDriver returns Helm's storage driver on a client, bound to ctx. On their own the drivers can't be cancelled.
func (r Reader) HelmDriver(ctx context.Context, core typed.CoreV1Interface) driver.Driver {
	if r.Driver == "configmap" {
		return driver.NewConfigMaps(configMaps{core.ConfigMaps(r.Release.Namespace), ctx})
	}
	return driver.NewSecrets(secrets{core.Secrets(r.Release.Namespace), ctx})
}

type secrets struct {
	typed.SecretInterface
	ctx context.Context
}

func (s secrets) List(_ context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	return s.SecretInterface.List(s.ctx, options)
}

func (s secrets) Create(_ context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Create(s.ctx, secret, options)
}

func (s secrets) Update(_ context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	return s.SecretInterface.Update(s.ctx, secret, options)
}

type configMaps struct {
	typed.ConfigMapInterface
	ctx context.Context
}

func (c configMaps) List(_ context.Context, options metav1.ListOptions) (*corev1.ConfigMapList, error) {
	return c.ConfigMapInterface.List(c.ctx, options)
}

func (c configMaps) Create(_ context.Context, configMap *corev1.ConfigMap, options metav1.CreateOptions) (*corev1.ConfigMap, error) {
	return c.ConfigMapInterface.Create(c.ctx, configMap, options)
}

func (c configMaps) Update(_ context.Context, configMap *corev1.ConfigMap, options metav1.UpdateOptions) (*corev1.ConfigMap, error) {
	return c.ConfigMapInterface.Update(c.ctx, configMap, options)
}

// Fit reports a record that the API server would refuse to store. It first tries to do without the chart's
// plain files, which no Helm command reads from a record.
func (r *Record) Fit() error {
	err := r.checkSize()
	if err == nil || len(r.helm.Chart.Files) == 0 {
		return err
	}
	r.helm.Chart.Files = nil
	return r.checkSize()
}

// measuring lets one record be measured at a time: that takes several times its size in memory, and only milliseconds.
var measuring sync.Mutex

func (r *Record) checkSize() error {
	measuring.Lock()
	defer measuring.Unlock()
	data, err := json.Marshal(r.helm)
	if err != nil {
		return fmt.Errorf("encoding the release record: %w", err)
	}
	// Each level is slower and tighter than the one before, and the last is Helm's.
	size := len(data)
	for _, level := range []int{gzip.BestSpeed, gzip.DefaultCompression, gzip.BestCompression} {
		if base64.StdEncoding.EncodedLen(size) <= corev1.MaxSecretSize {
			return nil
		}
		size = compressedSize(data, level)
	}
	if size = base64.StdEncoding.EncodedLen(size); size > corev1.MaxSecretSize {
		return fmt.Errorf("the release record would take %d KiB, and the limit is 1 MiB after gzip and base64: "+
			"it holds the templates, the values and the manifest, so make those smaller or split the chart", size>>10)
	}
	return nil
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

func compressedSize(data []byte, level int) int {
	var size byteCounter
	// The levels are valid and the counter never fails.
	writer, _ := gzip.NewWriterLevel(&size, level)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return int(size)
}
