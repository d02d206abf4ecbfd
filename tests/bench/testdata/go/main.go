// Declares the resource that resource.json describes.
package main

import (
	"encoding/json"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/helmchain/pulumi-helmchain/sdk/go/helmchain"
)

// inputs are those that the features set.
type inputs struct {
	Chart           string
	Namespace       string
	CreateNamespace bool
	Values          map[string]any
	Files           []string
	Objects         []map[string]any
	Kustomize       *string
	Patches         []helmchain.Patch
	PostRenderer    *helmchain.PostRenderer
	Exports         map[string]helmchain.Export
}

var classes = map[string]func(*pulumi.Context, inputs) error{"Chart": chart, "Manifests": manifests}

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		text, err := os.ReadFile("resource.json")
		if err != nil {
			return err
		}
		var resource struct {
			Class  string
			Inputs inputs
		}
		if err := json.Unmarshal(text, &resource); err != nil {
			return err
		}
		return classes[resource.Class](ctx, resource.Inputs)
	})
}

func chart(ctx *pulumi.Context, in inputs) error {
	args := &helmchain.ChartArgs{
		Chart: pulumi.String(in.Chart), Namespace: pulumi.String(in.Namespace), CreateNamespace: pulumi.Bool(in.CreateNamespace),
		Values: pulumi.ToMap(in.Values), Patches: patches(in), Exports: exports(in),
	}
	if p := in.PostRenderer; p != nil {
		args.PostRenderer = helmchain.PostRendererArgs{Command: pulumi.String(p.Command), Args: pulumi.ToStringArray(p.Args)}
	}
	_, err := helmchain.NewChart(ctx, "app", args)
	return err
}

func manifests(ctx *pulumi.Context, in inputs) error {
	var files pulumi.AssetOrArchiveArray
	for _, path := range in.Files {
		files = append(files, pulumi.NewFileAsset(path))
	}
	_, err := helmchain.NewManifests(ctx, "app", &helmchain.ManifestsArgs{
		Namespace: pulumi.String(in.Namespace), CreateNamespace: pulumi.Bool(in.CreateNamespace),
		Files: files, Objects: pulumi.ToMapArray(in.Objects), Kustomize: pulumi.StringPtrFromPtr(in.Kustomize), Patches: patches(in),
	})
	return err
}

func patches(in inputs) (all helmchain.PatchArray) {
	for _, p := range in.Patches {
		all = append(all, helmchain.PatchArgs{Patch: pulumi.Any(p.Patch), Target: helmchain.PatchTargetArgs{
			Kind:          pulumi.StringPtrFromPtr(p.Target.Kind),
			Name:          pulumi.StringPtrFromPtr(p.Target.Name),
			LabelSelector: pulumi.StringPtrFromPtr(p.Target.LabelSelector),
		}})
	}
	return all
}

func exports(in inputs) helmchain.ExportMap {
	all := helmchain.ExportMap{}
	for name, e := range in.Exports {
		all[name] = helmchain.ExportArgs{Kind: pulumi.String(e.Kind), Name: pulumi.String(e.Name), JsonPath: pulumi.String(e.JsonPath)}
	}
	return all
}
