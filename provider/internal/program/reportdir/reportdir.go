// Package reportdir keeps the files of a preview's report in a folder, which the provider instances of a run share.
//
// Each file starts with a mark. A file without it is the user's, and is never changed or removed.
package reportdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/markdown"
)

const (
	releases    = "releases"
	objects     = "objects"
	summaryFile = "summary.md"
	summaryJSON = "summary.json"

	releaseMark = "{\n  \"format\": \"helmchain.release/"
	summaryMark = "{\n  \"format\": \"helmchain.summary/"
	objectsMark = "# helmchain objects"
	// headSize holds a file's mark and its run.
	headSize = 256
)

// Dir is the report of one run.
type Dir struct {
	Path string
	// Run is the same in all processes of a preview, and differs between previews.
	Run string
}

// Clear removes the files of other runs.
func (d Dir) Clear() error {
	errs := []error{d.removeStale(filepath.Join(d.Path, summaryFile), markdown.SummaryMark), d.removeStale(filepath.Join(d.Path, summaryJSON), summaryMark)}
	for folder, mark := range map[string]string{releases: releaseMark, objects: objectsMark, warnings: warningMark} {
		for _, path := range d.files(folder) {
			errs = append(errs, d.removeStale(path, mark))
		}
	}
	return errors.Join(errs...)
}

func (d Dir) files(folder string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(d.Path, folder)) // Writing to it says what is wrong.
	for _, entry := range entries {
		if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(d.Path, folder, entry.Name()))
		}
	}
	return paths
}

func (d Dir) removeStale(path, mark string) error {
	if start, _ := head(path); !strings.HasPrefix(start, mark) || strings.Contains(start, d.Run) {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func head(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, headSize))
	return string(start), err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// stem names a release's files. Two Charts may share a name, but not a URN.
func stem(r Subject) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(r.Name, "-"), "-")
	return strings.TrimPrefix(name[:min(len(name), 80)]+"-"+object.Digest(r.URN, r.Name)[:8], "-")
}

// Put writes a release's document, with the warnings about it so far, and its objects if it has any.
func (d Dir) Put(r review.Release, manifests []byte) error {
	subject := subjectOf(r)
	_, warned := d.readWarnings(d.warningsFile(subject))
	r.Run = d.Run
	err := writeJSON(filepath.Join(d.Path, releases, stem(subject)+".json"), releaseMark, r.WithWarnings(warned).Complete())
	if err != nil || len(manifests) == 0 {
		return err
	}
	// In the first document, so that no tool finds an empty one.
	first := fmt.Sprintf("%s, run %s\n", objectsMark, d.Run)
	return write(filepath.Join(d.Path, objects, stem(subject)+".yaml"), objectsMark, append([]byte(first), bytes.TrimPrefix(manifests, []byte("---\n"))...))
}

// Summarize writes the summary of all releases and warnings that the run has put here. complete is given the releases, and adds the rest.
func (d Dir) Summarize(complete func([]review.Release) review.Summary) error {
	var written *review.Summary
	// Another process may add a release and write its own summary in between, and must not be undone.
	for {
		filed := d.read()
		summary := complete(filed)
		summary.Run = d.Run
		summary.Warnings = d.warningsBeside(filed)
		if written != nil && reflect.DeepEqual(*written, summary) {
			return nil
		}
		text := strings.Replace(markdown.Of(summary), markdown.SummaryMark, markdown.SummaryMark+"<!-- run "+d.Run+" -->\n", 1)
		if err := write(filepath.Join(d.Path, summaryFile), markdown.SummaryMark, []byte(text)); err != nil {
			return err
		}
		if err := writeJSON(filepath.Join(d.Path, summaryJSON), summaryMark, summary.Complete()); err != nil {
			return err
		}
		written = &summary
	}
}

func (d Dir) read() (all []review.Release) {
	for _, path := range d.files(releases) {
		if start, _ := head(path); !strings.HasPrefix(start, releaseMark) || !strings.Contains(start, d.Run) {
			continue
		}
		var document struct {
			review.Release
			// A summary needs none, and they may be large.
			Steps []struct{} `json:"steps"`
		}
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &document) == nil {
			all = append(all, document.Release)
		}
	}
	return all
}

func writeJSON(path, mark string, value any) error {
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return write(path, mark, document.Bytes())
}

func write(path, mark string, data []byte) error {
	switch start, err := head(path); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		// What can't be read may be the user's.
		return err
	case start != "" && !strings.HasPrefix(start, mark):
		return fmt.Errorf("%s is not from a report, and is left as it is: move it, or choose another folder", path)
	}
	// A later step of a CI job may run as another user.
	return textfile.Replace(path, data, 0o644)
}
