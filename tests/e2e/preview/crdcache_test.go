package preview_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

func TestTheCacheTakesNoSchemaWithASecretAndHidesNoFaultOfTheNext(t *testing.T) {
	k, s := shared.New(t)
	cache := t.TempDir()
	s.Env("HELMCHAIN_CACHE_DIR", cache)
	own := e2e.WidgetCRD(e2e.Group(k), "{type: object, maxProperties: 9}")
	s.Templates("own", own)
	s.Templates("valued", e2e.WidgetCRD("other."+e2e.Group(k), "{type: object, description: {{ .Values.word }} }"))
	s.Resources(
		stack.Chart("own", "chart: ./own, namespace: "+k.Namespace),
		stack.Chart("valued", "chart: ./valued, values: {word: {fn::secret: hunter2}}, namespace: "+k.Namespace))
	passes(t, s)
	lists, err := filepath.Glob(filepath.Join(cache, "results", "*"))
	require.NoError(t, err)
	assert.Len(t, lists, 1, "each chart with a public schema has one")

	s.Templates("own", strings.Replace(own, "maxProperties: 9", "default: 9", 1))
	e2e.AssertLine(t, fails(t, s).errors("own"), "properties[spec].default", "must be of type object")
}
