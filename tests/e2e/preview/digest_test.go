package preview_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

// digest is the output of `pulumi preview --json`, which ties each step and message to its resource.
type digest struct {
	Steps []struct {
		Op, URN string
	}
	Diagnostics []struct {
		URN, Message, Severity string
	}
	text string
}

// passes runs a preview that must succeed.
func passes(t *testing.T, s *stack.Stack, args ...string) digest {
	t.Helper()
	d, err := preview(t, s, args...)
	require.NoError(t, err)
	return d
}

// fails runs a preview that must fail. The engine stops at the first error, so it can prove only one chart wrong.
func fails(t *testing.T, s *stack.Stack) digest {
	t.Helper()
	d, err := preview(t, s)
	require.Error(t, err)
	return d
}

func preview(t *testing.T, s *stack.Stack, args ...string) (digest, error) {
	t.Helper()
	output, err := s.Run(append([]string{"preview", "--json", "--show-sames"}, args...)...)
	d := digest{text: output}
	start := strings.Index("\n"+output, "\n{")
	require.GreaterOrEqual(t, start, 0, "no JSON in:\n%s", output)
	require.NoError(t, json.NewDecoder(strings.NewReader(output[start:])).Decode(&d), output)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("preview of %v:\n%s", d.releases(), d.messages("", ""))
		}
	})
	return d, err
}

// releases gives the steps planned for each Release, such as "update" or "delete-replaced replace create-replacement".
func (d digest) releases() map[string]string {
	planned := map[string]string{}
	for _, step := range d.Steps {
		if _, name, ok := strings.Cut(step.URN, "helmchain:index:Release::"); ok {
			planned[name] = strings.TrimSpace(planned[name] + " " + step.Op)
		}
	}
	return planned
}

func (d digest) errors(name string) string   { return d.messages(name, "error") }
func (d digest) warnings(name string) string { return d.messages(name, "warning") }
func (d digest) infos(name string) string    { return d.messages(name, "info") }

// unchecked is the list under a chart's "not checked:".
func (d digest) unchecked(name string) string {
	_, list, _ := strings.Cut(d.infos(name), "not checked:")
	return strings.TrimPrefix(list, "\n")
}

// messages joins what was said about a resource. An empty name or severity matches any.
func (d digest) messages(name, severity string) string {
	var said []string
	for _, m := range d.Diagnostics {
		if (name == "" || strings.HasSuffix(m.URN, "::"+name)) && (severity == "" || m.Severity == severity) {
			said = append(said, m.Message)
		}
	}
	return strings.Join(said, "\n")
}
