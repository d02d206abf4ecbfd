package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/corpus"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

// A trial is one contestant's run through some steps, on a cluster and in a workspace of its own.
type trial struct {
	label      string
	contestant contestant
	charts     corpus.Charts
	steps      []string
	roundTrip  time.Duration
	others     int
	patience   time.Duration

	root      string
	workspace *stack.Workspace
	cluster   *cluster.Cluster
}

func (t trial) run(ctx context.Context) (_ figures, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", t.label, err)
		}
	}()
	if t.root, err = os.MkdirTemp("", "helmchain-bench-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(t.root)
	t.workspace, err = stack.NewWorkspace(t.root, stack.Options{
		Peer: t.contestant.plugin == string(tools.Peer), NoProvider: t.contestant.plugin != ourPlugin,
	})
	if err != nil {
		return nil, err
	}
	defer t.workspace.Close()
	if t.cluster, err = cluster.Start(ctx, cluster.Options{NoWebhooks: true}); err != nil {
		return nil, err
	}
	defer t.cluster.Stop()
	server := t.cluster.URL
	if t.roundTrip > 0 {
		address, closeLink, err := openLink(ctx, strings.TrimPrefix(server, "https://"), t.roundTrip)
		if err != nil {
			return nil, err
		}
		defer closeLink()
		server = "https://" + address
	}
	if err := t.prepare(ctx, server); err != nil {
		return nil, err
	}

	measured := figures{}
	for _, step := range withEarlier(t.steps) {
		if err := errors.Join(t.measure(ctx, step, measured), t.workspace.Races()); err != nil {
			return nil, err
		}
	}
	return measured, nil
}

func (t trial) prepare(ctx context.Context, server string) error {
	if err := t.workspace.SetKubeconfig(t.cluster.KubeconfigAt(server)); err != nil || t.contestant == helmCLI {
		return err
	}
	if err := t.writeProgram(t.charts); err != nil || t.contestant == helmfile {
		return err
	}
	if t.contestant.switchedOn != "" {
		t.workspace.Env(t.contestant.switchedOn, "true")
	}
	if t.contestant.commit != "" {
		if err := t.workspace.UseProvider(t.contestant.commit); err != nil {
			return err
		}
	}
	if err := t.workspace.Init(ctx); err != nil || t.contestant.setting == "" {
		return err
	}
	key, value, _ := strings.Cut(t.contestant.setting, "=")
	if output, err := t.workspace.Pulumi(ctx, "config", "set", key, value); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (t trial) writeProgram(charts corpus.Charts) error {
	if t.contestant == helmfile {
		text, err := helmfileOf(charts)
		return errors.Join(err, t.write("helmfile.yaml", text))
	}
	text, err := program(charts, t.contestant.resource, t.others)
	return errors.Join(err, t.write("Pulumi.yaml", text))
}

func (t trial) write(name, text string) error {
	return os.WriteFile(filepath.Join(t.workspace.Dir, name), []byte(text), 0o600)
}

// updates matches the summary of a preview or an update that changes resources.
var updates = regexp.MustCompile(`~ (\d+) (to update|updated)`)

// updatesEach reports whether Pulumi's summary counts an update for each chart, at least.
func updatesEach(output string, charts int) bool {
	summary := updates.FindStringSubmatch(output)
	return summary != nil && number(summary[1]) >= float64(charts)
}

func (t trial) measure(ctx context.Context, step string, into figures) error {
	if len(t.contestant.commands(step, t.charts)) == 0 {
		return nil
	}
	if changesLabels(step) && t.contestant != helmCLI {
		if err := t.writeProgram(withNewLabel(t.charts)); err != nil {
			return err
		}
	}
	output, err := t.time(ctx, step, into)
	if err != nil || t.contestant.tool != tools.Pulumi {
		return err
	}
	if changesLabels(step) && !updatesEach(output, len(t.charts)) {
		return fmt.Errorf("the %s leaves a chart as it is:\n%s", stepTitles[step], output)
	}
	if step == up {
		into[stateSize], err = t.stateSize(ctx)
	}
	return err
}

// time runs the commands of a step on the program as it is, and returns the output of the last.
func (t trial) time(ctx context.Context, step string, into figures) (output string, err error) {
	before, err := t.cluster.Audit()
	if err != nil {
		return "", err
	}
	if !awaitQuiet(ctx, t.patience) {
		into[measure{step, busy}] = 1
	}
	clusterBefore := secondsOf(t.cluster.PIDs())
	for _, args := range t.contestant.commands(step, t.charts) {
		start := time.Now()
		command, err := t.workspace.Launch(t.contestant.tool, nil, args...)
		if err != nil {
			return "", err
		}
		stopWatching := watchUsage(command, t.contestant.plugin)
		output, err = command.Wait(ctx)
		into[measure{step, elapsed}] += time.Since(start).Seconds()
		for q, value := range stopWatching() {
			into[measure{step, q}] = value
		}
		if err != nil {
			return "", fmt.Errorf("%w\n%s", err, output)
		}
	}
	into[measure{step, clusterCPU}] = secondsOf(t.cluster.PIDs()) - clusterBefore
	after, err := t.cluster.Audit()
	if err != nil {
		return "", err
	}
	into[measure{step, requests}] = float64(len(after) - len(before))
	fmt.Fprintf(os.Stderr, "%s: %s took %s\n", t.label, stepTitles[step], elapsed.format(into[measure{step, elapsed}]))
	return output, nil
}

func (t trial) stateSize(ctx context.Context) (float64, error) {
	var export strings.Builder
	command, err := t.workspace.Launch(tools.Pulumi, &export, "stack", "export")
	if err != nil {
		return 0, err
	}
	if output, err := command.Wait(ctx); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, output)
	}
	return float64(export.Len()), nil
}
