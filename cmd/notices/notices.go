package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `helmchain is under the Apache License 2.0, which is in the file LICENSE.
It includes the works below, unmodified. Each has its own terms, and a line that says how to get its source code.
`

const readme = "README.md"

var (
	licenceHeading = regexp.MustCompile(`(?im)^#+ +licen[cs]e\b`)
	licenceName    = regexp.MustCompile(`(?i)licen[cs]e|^copying`)
	noticeName     = regexp.MustCompile(`(?i)notice|^patents|^copyright`)
	// codeName matches such files as license.go and check-license.sh, which are no legal text.
	codeName = regexp.MustCompile(`\.(go|sh|py|json|ya?ml|toml)$`)
)

// work is a Go module, or Go itself.
type work struct {
	name string
	// source says how to get its code, which the Mozilla Public License requires of a program that links it.
	source string
	root   string
	// used holds the folders that the program has code or embedded files from.
	used []string
}

// notices returns the text for an archive. It fails if any work has no licence.
func notices(works []*work) (string, error) {
	var text strings.Builder
	var errs []error
	text.WriteString(preface)
	for _, w := range slices.SortedFunc(slices.Values(works), func(a, b *work) int { return strings.Compare(a.name, b.name) }) {
		fmt.Fprintf(&text, "\n%s\n%s\nSource: %s\n", strings.Repeat("=", 80), w.name, w.source)
		files, err := w.legalFiles()
		errs = append(errs, err)
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(w.root, file))
			errs = append(errs, err)
			fmt.Fprintf(&text, "\n--- %s/%s\n\n%s\n", w.name, filepath.ToSlash(file), strings.Trim(string(content), "\r\n"))
		}
	}
	return text.String(), errors.Join(errs...)
}

// legalFiles returns the licences and notices in the used folders and in those above them, as paths from the root.
func (w *work) legalFiles() ([]string, error) {
	folders := []string{"."}
	for _, used := range w.used {
		folder, err := filepath.Rel(w.root, used)
		if err != nil {
			return nil, err
		}
		for ; !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)

	var files []string
	licensed := false
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(w.root, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isLegal(entry.Name()) {
				continue
			}
			files = append(files, filepath.Join(folder, entry.Name()))
			licensed = licensed || folder == "." && licenceName.MatchString(entry.Name())
		}
	}
	if licensed {
		return files, nil
	}
	// A small module may give its terms in its README alone.
	if text, err := os.ReadFile(filepath.Join(w.root, readme)); err == nil && licenceHeading.Match(text) {
		return append(files, readme), nil
	}
	return nil, fmt.Errorf("%s has no licence in %s, so it can't be shipped: use a version that has one, or do without it", w.name, w.root)
}

func isLegal(name string) bool {
	return (licenceName.MatchString(name) || noticeName.MatchString(name)) && !codeName.MatchString(name)
}
