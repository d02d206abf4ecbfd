package typed

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source"
	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

const usage = `pulumi package add helmchain --extension "CHART [flags]"`

// asFlags rewords advice that is written for a program, for someone who can only give flags.
var asFlags = strings.NewReplacer(
	"repositoryOpts.repo", "--repo", "plainHttp", "--plain-http", "dependencyUpdate", "--dependency-update", spec.HelmVersion, "--helm-version",
)

// parseArguments returns the package's name, if one was chosen, and the inputs that the flags stand for.
// The flags are those of `helm install`.
func parseArguments(arguments []string) (name string, inputs map[string]any, err error) {
	flags := pflag.NewFlagSet(spec.Package, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&name, "name", "", "the package's name, if not the chart's")
	version := flags.String("version", "", "the chart's version, or a range")
	repo := flags.String("repo", "", "the repository that holds the chart")
	plainHTTP := flags.Bool("plain-http", false, "talk to an OCI registry without TLS")
	dependencyUpdate := flags.Bool("dependency-update", false, "fetch the sub-charts that charts/ lacks")
	helm := flags.Int("helm-version", 0, "the Helm, 3 or 4, that reads the chart")

	if slices.ContainsFunc(arguments, source.HasLogin) {
		return "", nil, errors.New("the address holds a login, which would be saved in Pulumi.yaml and in the SDK. " +
			"Log in with `helm repo add`, `helm registry login` or git's credentials, and leave it out")
	}
	if err = flags.Parse(arguments); err == nil && flags.NArg() != 1 {
		err = fmt.Errorf("name one chart, not %d", flags.NArg())
	}
	if err != nil {
		return "", nil, fmt.Errorf("%w\nUsage: %s\n%s", err, usage, flags.FlagUsages())
	}
	inputs = map[string]any{"chart": flags.Arg(0)}
	for flag, input := range map[string]struct {
		name  string
		value any
	}{
		"version":           {"version", *version},
		"repo":              {repositoryOpts, map[string]any{"repo": *repo}},
		"plain-http":        {"plainHttp", *plainHTTP},
		"dependency-update": {"dependencyUpdate", *dependencyUpdate},
		"helm-version":      {spec.HelmVersion, *helm},
	} {
		if flags.Changed(flag) {
			inputs[input.name] = input.value
		}
	}
	return name, inputs, nil
}
