package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
)

// A tour times features in each language, at two sizes. They share a cluster, and each has a namespace and a cache of its own.
type tour struct {
	options
	cluster *cluster.Cluster
	results map[stop]runs
	// made counts the runs so far.
	made int
}

// A stop is a feature in one language, at one size.
type stop struct {
	feature, runtime string
	size             int
}

// timeFeatures makes a tour and prints its table.
func timeFeatures(ctx context.Context, o options) (err error) {
	if err := o.checkForFeatures(); err != nil {
		return err
	}
	o.runs = cmp.Or(o.runs, 1)
	t := &tour{options: o, results: map[stop]runs{}}
	if t.cluster, err = cluster.Start(ctx, cluster.Options{NoWebhooks: true}); err != nil {
		return err
	}
	defer t.cluster.Stop()
	for _, l := range o.chosenLanguages() {
		if err := t.runIn(ctx, l); err != nil {
			return err
		}
	}
	printTable("features", t.table())
	if o.details {
		for _, f := range o.chosenFeatures() {
			printTable(f.name+": details", details(t.columns(f)))
		}
	}
	printConditions(fmt.Sprint(o.runs), slices.Concat(slices.Collect(maps.Values(t.results))...).busySteps())
	return nil
}

func (o options) checkForFeatures() error {
	switch {
	case o.scale || len(o.contestants) > 0:
		return errors.New("-features runs helmchain alone, and takes neither -scale nor -contestants")
	case o.factor < 2:
		return errors.New("-factor must be at least 2")
	}
	return errors.Join(oneOf("feature", o.workloads, featureNames()), oneOf("language", o.languages, runtimes()))
}

func (o options) chosenLanguages() []language {
	names := orElse(o.languages, runtimes())
	return slices.DeleteFunc(slices.Clone(languages), func(l language) bool { return !slices.Contains(names, l.runtime) })
}

// chosenFeatures have the steps that the flag names, if it names any.
func (o options) chosenFeatures() (chosen []feature) {
	for _, f := range features {
		if !slices.Contains(orElse(o.workloads, featureNames()), f.name) {
			continue
		}
		if len(o.steps) > 0 {
			f.steps = o.steps
			f.proof = ""
		}
		chosen = append(chosen, f)
	}
	return chosen
}

func (o options) sizesOf(f feature) []int { return []int{f.usual, f.usual * o.factor} }

func (t *tour) runIn(ctx context.Context, l language) error {
	root, err := os.MkdirTemp("", "helmchain-features-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	p, err := openProject(ctx, root, l, t.cluster.Kubeconfig())
	defer p.close()
	if err != nil {
		return fmt.Errorf("setting up %s: %w", l.title, err)
	}
	// The first run of a program compiles it, which no feature should be charged with.
	if _, err := t.run(ctx, p, "warming up "+l.title, feature{steps: []string{preview}}, chartOf(1)); err != nil {
		return fmt.Errorf("warming up %s: %w", l.title, err)
	}
	for _, f := range t.chosenFeatures() {
		for _, size := range t.sizesOf(f) {
			s := f.scenario(size)
			at := stop{f.name, l.runtime, size}
			for l.can(s) && len(t.results[at]) < t.runs {
				label := fmt.Sprintf("%s, %d %s, %s", f.name, size, f.unit, l.title)
				measured, err := t.run(ctx, p, label, f, s)
				if err != nil {
					return fmt.Errorf("%s: %w", label, err)
				}
				t.results[at] = append(t.results[at], measured)
			}
		}
	}
	return nil
}

// run takes a scenario through a feature's steps, and leaves the project's stack empty.
func (t *tour) run(ctx context.Context, p *project, label string, f feature, s scenario) (figures, error) {
	t.made++
	name := fmt.Sprint("run-", t.made)
	p.Env("HELMCHAIN_CACHE_DIR", filepath.Join(p.Dir, "..", name))
	s, err := s.with("namespace", name).with("createNamespace", true).place(ctx, filepath.Join(p.Dir, "inputs"))
	if err != nil {
		return nil, err
	}
	steps := withEarlier(slices.DeleteFunc(slices.Clone(f.steps), func(step string) bool { return step == generate }))
	if slices.Contains(steps, up) {
		steps = withEarlier(append(steps, destroy))
	}
	if s.class == typedClass {
		steps = slices.Insert(steps, 0, generate)
	}
	measured := figures{}
	var shown strings.Builder
	for _, step := range steps {
		timer := trial{label: label, contestant: helmchain, workspace: p.Workspace, cluster: t.cluster}
		if slices.Contains(f.steps, step) {
			timer.patience = t.patience
		}
		if changesLabels(step) {
			err = p.declare(s.labelled())
		} else {
			err = p.declare(s)
		}
		if err != nil {
			return nil, err
		}
		output, err := timer.time(ctx, step, measured)
		if err := errors.Join(err, p.Races()); err != nil {
			return nil, err
		}
		shown.WriteString(output)
	}
	shown.WriteString(readText(filepath.Join(p.Dir, reportDir, "summary.md")))
	if !strings.Contains(shown.String(), f.proof) {
		// Only this shows a resource's inputs. It is not timed.
		details, _ := p.Pulumi(ctx, "preview", "--diff")
		shown.WriteString(details)
	}
	if !strings.Contains(shown.String(), f.proof) {
		return nil, fmt.Errorf("the output lacks %q, so the feature may not have been at work:\n%s", f.proof, &shown)
	}
	maps.DeleteFunc(measured, func(m measure, _ float64) bool { return !slices.Contains(f.steps, m.step) })
	return measured, nil
}

// table has a row for each step of each feature. The provider's CPU time is the median over the languages.
func (t *tour) table() [][]string {
	limit := slack * float64(t.factor)
	header := []string{"", "Size"}
	for _, l := range t.chosenLanguages() {
		header = append(header, l.title)
	}
	rows := [][]string{append(header, string(providerCPU), fmt.Sprintf("Within %gx", limit))}
	for _, f := range t.chosenFeatures() {
		sizes := t.sizesOf(f)
		for _, step := range f.steps {
			took := measure{step, elapsed}
			used := measure{step, providerCPU}
			row := []string{f.name + ": " + stepTitles[step], fmt.Sprintf("%d / %d %s", sizes[0], sizes[1], f.unit)}
			verdict := yesOrNo(true)
			var allSmall, allLarge runs
			for _, l := range t.chosenLanguages() {
				small := t.results[stop{f.name, l.runtime, sizes[0]}]
				large := t.results[stop{f.name, l.runtime, sizes[1]}]
				row = append(row, bothSizes(small, large, took))
				allSmall = append(allSmall, small...)
				allLarge = append(allLarge, large...)
				if grown := linearity(small, large, limit, took, used, measure{step, requests}); grown != yesOrNo(true) {
					verdict = grown
				}
			}
			rows = append(rows, append(row, bothSizes(allSmall, allLarge, used), verdict))
		}
	}
	return rows
}

func bothSizes(small, large runs, m measure) string {
	if large.cell(m) == "" {
		return ""
	}
	return small.cell(m) + " / " + large.cell(m)
}

func (t *tour) columns(f feature) (columns []column) {
	for _, l := range t.chosenLanguages() {
		for _, size := range t.sizesOf(f) {
			columns = append(columns, column{fmt.Sprint(l.title, ", ", size), t.results[stop{f.name, l.runtime, size}]})
		}
	}
	return columns
}
