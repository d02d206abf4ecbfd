package stack

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"

	"github.com/stretchr/testify/require"
)

// ReportDir is where WantReport has previews write, inside the project.
const ReportDir = "report"

// Document is a release's JSON in a report, as a bot would read it.
type Document struct {
	Format, Run, URN, Name, Release, Namespace string
	Action, Version, PreviousVersion, Error    string
	Reasons, NotChecked, Diff, Warnings        []string
	Commits                                    []struct{ Chart, Commit, Previous string }
	Counts                                     map[string]int
	Risks                                      []struct{ Kind, Message string }
	Findings                                   []Finding
	Dependencies                               []struct {
		Name       string
		CRDs, Used []string
	}
	Steps   []Step
	Recheck *Recheck
}

// Recheck is what a Document says of the next deploy.
type Recheck struct {
	KubeVersion, Error string
	Findings           []Finding
	NotChecked, Diff   []string
}

// Finding is an error or a warning in a Document.
type Finding struct {
	Severity, Check, Source, Path, Message string
	Object                                 Ref
}

// Step is what a Document says of one object.
type Step struct {
	Action, Hook, Note string
	Object             Ref
	LosesData          bool
	Edits              []Edit
}

// Edit is a changed field of a Step.
type Edit struct {
	Path               string
	Old, New           any
	Removed, Added     []any
	Reordered, PutBack bool
}

// Ref names an object.
type Ref struct{ Group, Kind, Namespace, Name string }

func (r Ref) String() string { return r.Kind + " " + path.Join(r.Namespace, r.Name) }

// WantReport makes later previews write a report.
func (s *Stack) WantReport() { s.Env("HELMCHAIN_REPORT_DIR", ReportDir) }

// ReportFiles returns the files of the report that match a pattern, by their paths in it.
func (s *Stack) ReportFiles(pattern string) map[string]string {
	s.t.Helper()
	root := filepath.Join(s.Dir, ReportDir)
	paths, err := filepath.Glob(filepath.Join(root, pattern))
	require.NoError(s.t, err)
	files := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(s.t, err)
		files[filepath.ToSlash(path[len(root)+1:])] = string(text)
	}
	return files
}

// Summary returns the report's summary.md.
func (s *Stack) Summary() string { return s.ReportFiles("summary.md")["summary.md"] }

// SummaryDocument is the report's summary.json.
type SummaryDocument struct{ Warnings, Missing []string }

// SummaryDocument returns that of the report.
func (s *Stack) SummaryDocument() (document SummaryDocument) {
	s.t.Helper()
	text := s.ReportFiles("summary.json")["summary.json"]
	require.NoError(s.t, ValidateReport(text))
	require.NoError(s.t, json.Unmarshal([]byte(text), &document))
	return document
}

// Documents returns those of the report, by the names of their Charts. Each must fit the published schema.
func (s *Stack) Documents() map[string]Document {
	s.t.Helper()
	documents := map[string]Document{}
	for name, text := range s.ReportFiles("releases/*.json") {
		var document Document
		require.NoError(s.t, json.Unmarshal([]byte(text), &document))
		// A test may have put a file of its own there.
		if document.Format != "" {
			require.NoError(s.t, ValidateReport(text), "%s doesn't fit docs/report.schema.json", name)
		}
		documents[document.Name] = document
	}
	return documents
}
