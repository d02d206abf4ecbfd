package tools

import (
	"fmt"
	"os"
	"path/filepath"
)

const kubernetesModule = "k8s.io/kubernetes"

// Kubernetes returns the minor version that HELMCHAIN_KUBERNETES asks for, such as "1.29", or "" for the pinned one.
func Kubernetes() string { return os.Getenv("HELMCHAIN_KUBERNETES") }

// installedKubernetes never falls back on another version, on which the tests would pass and prove nothing.
func installedKubernetes(minor string, tool Tool) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "kubernetes-"+minor, "bin", string(tool))
	if !exists(path) {
		return "", fmt.Errorf("%s is missing; run `.ci/conda kubernetes-%s kubernetes-server=%[2]s`", path, minor)
	}
	return path, nil
}
