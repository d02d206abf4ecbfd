package git

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// environment holds git's variables by name. Settings go there too, since anyone can read a command line.
type environment map[string]string

// ofAnotherRepository are the variables by which git tells a hook about its repository.
var ofAnotherRepository = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
	"GIT_GRAFT_FILE", "GIT_REPLACE_REF_BASE", "GIT_PROTOCOL",
}

// newEnvironment keeps the user's variables, but for those that would mislead git, make it ask, or put headers in its errors.
func newEnvironment(variables []string) environment {
	env := environment{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		traces := strings.HasPrefix(name, "GIT_TRACE") || name == "GIT_CURL_VERBOSE"
		if !traces && !slices.Contains(ofAnotherRepository, name) {
			env[name] = value
		}
	}
	delete(env, "SSH_ASKPASS")
	env["SSH_ASKPASS_REQUIRE"] = "never"
	env["GIT_TERMINAL_PROMPT"] = "0"
	env["GCM_INTERACTIVE"] = "never"
	env.configure("core.hooksPath", os.DevNull)
	env.configure("gc.auto", "0")
	env.configure("maintenance.auto", "false")
	return env
}

// configure adds a setting after those of the user.
func (env environment) configure(key, value string) {
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
	env["GIT_CONFIG_KEY_"+strconv.Itoa(count)] = key
	env["GIT_CONFIG_VALUE_"+strconv.Itoa(count)] = value
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(count + 1)
}

func (env environment) list() (variables []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, name+"="+env[name])
	}
	return variables
}
