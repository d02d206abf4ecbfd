package reportdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
)

// Warnings are kept on disk from the moment that they are given, since the process that gives one may be gone before
// another writes the summary. The engine closes a provider that it replaces straight after asking it for its diff.
const (
	warnings    = ".warnings"
	warningMark = `{"warningOfRun":`
)

// Subject is what a warning is about, named as in its document. It is zero for the whole run.
type Subject struct{ URN, Name string }

func subjectOf(r review.Release) Subject { return Subject{r.URN, r.Name} }

// warning is a line of a subject's file.
type warning struct {
	Run   string `json:"warningOfRun"`
	About Subject
	Text  string
}

// Warn keeps a warning for its subject's document, or for the summary if no document comes to have it.
func (d Dir) Warn(about Subject, text string) error {
	if err := os.MkdirAll(filepath.Join(d.Path, warnings), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(d.warningsFile(about), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	// One write in append mode lands whole, after those of other processes.
	return errors.Join(json.NewEncoder(file).Encode(warning{d.Run, about, text}), file.Close())
}

func (d Dir) warningsFile(about Subject) string {
	return filepath.Join(d.Path, warnings, stem(about)+"-"+d.Run)
}

// readWarnings returns this run's in a file, sorted and each once.
func (d Dir) readWarnings(path string) (about Subject, texts []string) {
	data, _ := os.ReadFile(path) // Most subjects have none.
	for line := range bytes.Lines(data) {
		var w warning
		if json.Unmarshal(line, &w) == nil && w.Run == d.Run {
			about = w.About
			texts = append(texts, w.Text)
		}
	}
	slices.Sort(texts)
	return about, slices.Compact(texts)
}

// warningsBeside returns those that none of the releases has, each after the name of its subject.
func (d Dir) warningsBeside(releases []review.Release) (rest []string) {
	filed := map[Subject][]string{}
	for _, r := range releases {
		filed[subjectOf(r)] = r.Warnings
	}
	for _, path := range d.files(warnings) {
		about, texts := d.readWarnings(path)
		for _, text := range texts {
			switch {
			case slices.Contains(filed[about], text):
			case about.Name == "":
				rest = append(rest, text)
			default:
				rest = append(rest, about.Name+": "+text)
			}
		}
	}
	return rest
}
