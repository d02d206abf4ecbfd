// Command demo runs examples/demo on a throwaway cluster: the preview that fails without the dependency, and then
// preview, up and destroy with it. It leaves nothing behind, even when interrupted.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

const (
	dependency   = "    options:\n      dependsOn: [\"${backup-crds}\"]\n"
	chartMessage = "The Backup CRD is missing"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	checkout, err := tools.Checkout()
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "helmchain-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	w, err := stack.NewWorkspace(root, stack.Options{})
	if err != nil {
		return err
	}
	defer w.Close()

	heading("Starting an empty cluster")
	c, err := cluster.Start(ctx, cluster.Options{})
	if err != nil {
		return err
	}
	defer c.Stop()

	example := os.DirFS(filepath.Join(checkout, "examples", "demo"))
	if err := errors.Join(os.CopyFS(w.Dir, example), w.SetKubeconfig(c.Kubeconfig())); err != nil {
		return err
	}
	if err := w.Init(ctx); err != nil {
		return err
	}
	if err := failWithoutDependency(ctx, w); err != nil {
		return err
	}
	return deploy(ctx, w)
}

func failWithoutDependency(ctx context.Context, w *stack.Workspace) error {
	path := filepath.Join(w.Dir, "Pulumi.yaml")
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, bytes.Replace(program, []byte(dependency), nil, 1), 0o600); err != nil {
		return err
	}
	heading("Without dependsOn, the operator's chart can't count on the CRD, so the preview fails")
	output, err := pulumi(ctx, w, "preview")
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil || !strings.Contains(output, chartMessage) {
		return fmt.Errorf("the preview should have failed with %q", chartMessage)
	}
	heading("The program with its dependency")
	fmt.Print(string(program))
	return os.WriteFile(path, program, 0o600)
}

func deploy(ctx context.Context, w *stack.Workspace) error {
	for _, step := range []struct{ title, command string }{
		{"The preview passes, though the cluster is still empty", "preview"},
		{"The charts install in order", "up --yes --skip-preview"},
		{"They are removed in reverse", "destroy --yes --skip-preview"},
	} {
		heading(step.title)
		if _, err := pulumi(ctx, w, strings.Fields(step.command)...); err != nil {
			return err
		}
	}
	heading("Done; removing the cluster")
	return nil
}

func pulumi(ctx context.Context, w *stack.Workspace, args ...string) (string, error) {
	fmt.Println("$ pulumi", strings.Join(args, " "))
	output, err := w.Pulumi(ctx, args...)
	fmt.Print(output)
	return output, err
}

func heading(text string) { fmt.Printf("\n==> %s\n\n", text) }
