package kube

import "k8s.io/client-go/rest"

// TargetOf is Load for a cluster that no kubeconfig describes.
func TargetOf(config *rest.Config) *Target { return &Target{config: config} }
