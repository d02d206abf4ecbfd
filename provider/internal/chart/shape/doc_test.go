package shape

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestDocs(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("b:\r\n# Größe.\r\na:\r\n")
	require.NoError(t, err)
	// Each row wants the Doc of a, or of a.a if there is one.
	for name, r := range map[string]row{
		"above":                     {values: "# One.\n# Two.\na:", want: "One.\nTwo."},
		"beside":                    {values: "a: {} # One.", want: "One."},
		"nested":                    {values: "# Outer.\na:\n  ## Inner.\n  ##\n  a:", want: "Inner."},
		"apart":                     {values: "b:\n# A heading.\n\na:", want: ""},
		"helm-docs":                 {values: "# Aside.\n# -- (int) One.\n# Two.\n# @default -- 3\na:", want: "One.\nTwo."},
		"a schema in comments":      {values: "# -- One.\n# @schema\n# type: string\n# @schema\na:", want: "One."},
		"Bitnami":                   {values: "## @param a.a [array] One.\n## @param b Other.\n##\nb:\na: {a: []}", want: "One."},
		"Bitnami's, for no default": {values: "## @extra a One.\nb:", template: printing("a"), want: "One."},
		"its own example":           {values: "b:\n# One, e.g.\n# b: 1\na:", want: "One, e.g.\nb: 1"},
		"the sample before":         {values: "b: []\n# - name: x\n#   port: 1\n# One.\na:", want: "One."},
		"only the sample before":    {values: "b: {}\n# limits:\n#   cpu: 1\na:", want: ""},
		"an indented sample before": {values: "b: {}\n  # Like this\n  # cpu: 1\na:", want: ""},
		"a text before":             {values: "b: |\n  # A script.\na:", want: ""},
		"a sibling, commented out":  {values: "# Of b.\n# b: 1\na:", template: printing("b"), want: ""},
		"itself, commented out":     {values: "# One.\n# +docs:property\n# a: 1\n\nb:", template: printing("a"), want: "One."},
		"a licence":                 {values: "# Copyright Us.\n# Licensed under the Apache License.\n# limitations under the License.\na:", want: ""},
		"helm create's header":      {values: "# Default values for app.\n# Declare variables to be passed into your templates.\n# One.\na:", want: "One."},
		"a merge key":               {values: "b: &b\n  # One.\n  a:\na: {<<: *b}", want: "One."},
		"CRLF and a mark":           {values: "\uFEFF# One.\r\n# Two.\r\na:\r\n", want: "One.\nTwo."},
		"UTF-16":                    {values: utf16, want: "Größe."},
		"a default":                 {values: "# One.\na: <x>", want: "One.\n\nDefault: `\"<x>\"`."},
		"a long default":            {values: "a: " + strings.Repeat("x", 100), want: ""},
		"a long comment":            {values: "# " + strings.Repeat("x", 3000) + "\na:", want: strings.Repeat("x", longestText) + "... (3000 bytes)"},
		"the schema's":              {values: "# One.\na:", schema: ofA(`{"description": "Two.", "enum": ["x", 1, null]}`), want: "Two.\n\nOne of `\"x\"`, `1`."},
		"none in the schema":        {values: "# One.\na:", schema: ofA(`{"type": "string"}`), want: "One."},
	} {
		t.Run(name, func(t *testing.T) {
			s := Of(r.chart(t)).Keys["a"]
			require.NotNil(t, s)
			if inner := s.Keys["a"]; inner != nil {
				s = inner
			}
			assert.Equal(t, r.want, s.Doc)
		})
	}
}
