// Package review_test shows what a reviewer gets from a preview: in the terminal, in the report and through policies.
package review_test

import (
	"strings"
	"testing"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

var shared = &e2e.Shared{}

func TestMain(m *testing.M) { e2e.Main(m, shared) }

// start gives a test a stack whose charts go to its namespace.
func start(t *testing.T) (*cluster.Kube, *stack.Stack) {
	k, s := shared.New(t)
	s.Kubeconfig(stack.InNamespace(k.Kubeconfig(), k.Namespace))
	return k, s
}

// said previews, and returns the messages about the Chart called app.
func said(s *stack.Stack, args ...string) string {
	return s.Report(append([]string{"preview"}, args...)...).Said("app")
}

// withImage gives the container of a Deployment or a Job another image.
func withImage(workload, image string) string {
	return strings.NewReplacer("example.invalid/app", `"`+image+`"`, "example.invalid/job", `"`+image+`"`).Replace(workload)
}

const password = "correct-horse-battery"

// secret is a value that Pulumi's own output of the program doesn't have either.
func secret(s *stack.Stack, text string) string {
	s.Write("secret.txt", text)
	return "{fn::secret: {fn::readFile: ./secret.txt}}"
}
