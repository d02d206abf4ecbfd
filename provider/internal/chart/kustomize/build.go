// Package kustomize builds kustomizations and applies patches, with Kustomize's own library.
package kustomize

import (
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Build does what `kustomize build` does with no flags, so no plugin and no Helm is run. Kustomize keeps a kustomization's
// schema in a global and can't be interrupted, so call it only in a process of its own.
func Build(folder string) (text []byte, err error) {
	standard := openapi.GetSchemaVersion()
	defer func() {
		if openapi.GetSchemaVersion() != standard {
			openapi.ResetOpenAPI()
		}
	}()
	files := &watchedFiles{FileSystem: filesys.MakeFsOnDisk()}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, folder)
	if err == nil {
		text, err = built.AsYaml()
	}
	if err != nil {
		return nil, files.withoutData(err)
	}
	return text, nil
}
