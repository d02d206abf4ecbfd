package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheTargetingFlagsAreRead(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]Flags{
		"up --yes --stack dev":                        {Stack: []string{"--stack", "dev"}},
		"up --yes --target a -t b,c --target=d -te":   {Targets: Patterns{"a", "b,c", "d", "e"}},
		"up --target-replace a --replace b":           {Targets: Patterns{"a"}, Replaces: Patterns{"b", "a"}},
		"destroy -y -x a --exclude b --parallel 1":    {Destroys: true, Excludes: Patterns{"a", "b"}},
		"preview --save-plan p.json":                  {Previews: true, SavesPlan: true},
		"--color never pre --diff":                    {Previews: true},
		"up -m preview":                               {},
		"up --plan p.json":                            {FollowsPlan: true},
		"up --yes --strict --diff":                    {SavesPlan: true, FollowsPlan: true},
		"--strict up --refresh":                       {SavesPlan: true, FollowsPlan: true},
		"up -y --strict=1":                            {SavesPlan: true, FollowsPlan: true},
		"up --strict=false":                           {},
		"up -m --strict":                              {},
		"destroy -yfx a":                              {Destroys: true, Excludes: Patterns{"a"}},
		"destroy --exclude-protected --target-all -f": {Destroys: true},
		"up -mfix-it -sstaging -m --exclude --diff":   {Stack: []string{"--stack", "staging"}},
		"--non-interactive -C dir -v 3 down --yes":    {Destroys: true, Stack: []string{"--cwd", "dir"}},
		"--non-interactive up destroy":                {},
		"up --message destroy":                        {},
		"--cwd destroy up":                            {Stack: []string{"--cwd", "destroy"}},
		"-s destroy up":                               {Stack: []string{"--stack", "destroy"}},
		"up --target-dependents -t a":                 {Targets: Patterns{"a"}, TargetDependents: true},
	} {
		assert.Equal(t, want, Parse(strings.Fields("pulumi "+line), variables(nil)), line)
	}
	assert.Zero(t, Parse(nil, variables(nil)))
}

func variables(set map[string]string) func(string) string {
	return func(name string) string { return set[name] }
}

func TestTheCommandLineAddsToTheVariables(t *testing.T) {
	t.Parallel()
	env := variables(map[string]string{"PULUMI_OPTION_TARGET": `a,"b,c"`, "PULUMI_OPTION_TARGET_REPLACE": "d", "PULUMI_OPTION_EXCLUDE": `e,f"`})
	assert.Equal(t, Flags{Targets: Patterns{"a", "b,c", "d", "g"}, Excludes: Patterns{`e,f"`}, Replaces: Patterns{"d"}}, Parse([]string{"pulumi", "up", "-t", "g"}, env))
}

func TestAVariableSwitchesAFlagOnAsInTheCLI(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]bool{"true": true, "tRUE": true, "1": true, "t": false, "0": false, "": false} {
		env := variables(map[string]string{"PULUMI_OPTION_STRICT": value, "PULUMI_EXPERIMENTAL": "true"})
		assert.Equal(t, Flags{SavesPlan: want, FollowsPlan: want}, Parse([]string{"pulumi", "up"}, env), value)
		assert.Zero(t, Parse([]string{"pulumi", "up", "--strict=false"}, env), value)
	}
}

func TestAPatternMatchesAsInTheEngine(t *testing.T) {
	t.Parallel()
	const urn = "urn:pulumi:dev::shop::my:index:Part$helmchain:index:Chart::web.1"
	for pattern, want := range map[string]bool{
		urn: true, "**::web.1": true, "**Chart**::web*": true, "urn:pulumi:*::shop::**": true,
		"*::web.1": false, "**::web": false, "**::web..": false, "web.1": false, "**Release::web.1": false,
	} {
		assert.Equal(t, want, Patterns{"other", pattern}.Match(urn), pattern)
	}
}
