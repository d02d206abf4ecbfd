package main

import (
	"helmchain-typed/typed"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// This file joins the project once its package has been generated.
func init() {
	classes["Typed"] = func(ctx *pulumi.Context, in inputs) error {
		_, err := typed.NewTyped(ctx, "app", &typed.TypedArgs{
			Namespace: pulumi.String(in.Namespace), CreateNamespace: pulumi.Bool(in.CreateNamespace),
		})
		return err
	}
}
