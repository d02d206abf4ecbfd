// Package kustomize builds kustomizations and applies patches, with Kustomize's own library.
package kustomize

import (
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Build does what `kustomize build` does with no flags, so no plugin and no Helm is run. Kustomize keeps a kustomization's
// schema in a global and can't be interrupted, so call it only in a process of its own.
func Build(folder string) ([]byte, error) {
	standard := openapi.GetSchemaVersion()
	defer func() {
		if openapi.GetSchemaVersion() != standard {
			openapi.ResetOpenAPI()
		}
	}()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	if err != nil {
		return nil, err
	}
	return built.AsYaml()
}
