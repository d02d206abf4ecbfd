package yamltext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object/yamltext"
)

func repeated(value string, times int) string {
	return "a: &a " + value + "\nb: [" + strings.Repeat("*a,", times) + "]\n"
}

func TestAliasesMayAddOnlySoMuch(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20)
	doubling := "l0: &l0 [x]\n"
	for i := range 80 {
		doubling += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct {
		text    string
		refused bool
	}{
		"a few copies":           {repeated(long, 10), false},
		"many copies":            {repeated(long, 3000), true},
		"binary":                 {repeated("!!binary "+long, 3000), true},
		"doubling":               {doubling, true},
		"merged":                 {"a: &a {k: " + long + "}\nb:\n" + strings.Repeat("- <<: *a\n", 3000), true},
		"over several documents": {strings.Repeat(repeated(long, 10)+"---\n", 2), true},
		"only in a text":         {"script: |\n  " + strings.ReplaceAll(repeated(long, 3000), "\n", " "), false},
		"inside itself":          {"a: &a [*a]", false},
		"not YAML":               {"a: &a [*a", false},
	} {
		assert.Equal(t, c.refused, new(yamltext.Budget).Spend(c.text) != nil, name)
	}
}

func TestOneBudgetCoversSeveralTexts(t *testing.T) {
	t.Parallel()
	var budget yamltext.Budget
	text := repeated(strings.Repeat("x", 1<<20), 10)
	require.NoError(t, budget.Spend(text))
	assert.ErrorIs(t, budget.Spend(text), yamltext.ErrAliases)
}

func TestAFaultHasItsLineAndQuotesNothing(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"*Hunter2", "&Hunter2 [*Hunter2]", "!!int Hunter2", "{{ Hunter2 }}", "@Hunter2", "a: Hunter2"} {
		err := yamltext.Check([]byte("user: app\npassword: " + value + "\nport: 1\n"))
		require.ErrorContains(t, err, "line 2: ", value)
		assert.NotContains(t, err.Error(), "Hunter2")
	}
	assert.NoError(t, yamltext.Check([]byte("password: '*Hunter2'")))
}
