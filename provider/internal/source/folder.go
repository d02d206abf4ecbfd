package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"
)

// folder collects the files that Helm would load, following links as it does, but within one budget.
type folder struct {
	root  string
	rules *ignore.Rules
	room  *budget
	files []*loader.BufferedFile
}

func loadFolder(root string) (*loaded, error) {
	if _, err := os.Stat(filepath.Join(root, "Chart.yaml")); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the folder has no Chart.yaml")
	}
	rules, err := ignore.ParseFile(filepath.Join(root, ignore.HelmIgnore))
	if errors.Is(err, fs.ErrNotExist) {
		rules = ignore.Empty()
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	f := folder{root: root, rules: rules, room: newBudget()}
	if err := f.walk(""); err != nil {
		return nil, err
	}
	return loadFiles(f.files, f.room)
}

func (f *folder) walk(dir string) error {
	entries, err := os.ReadDir(filepath.Join(f.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.add(path.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) add(name string) error {
	onDisk := filepath.Join(f.root, name)
	info, err := os.Stat(onDisk)
	if err != nil {
		// Editors mark an open file with a link to nowhere.
		if link, linkErr := os.Lstat(onDisk); linkErr == nil && f.rules.Ignore(name, link) {
			return nil
		}
		return err
	}
	if f.rules.Ignore(name, info) {
		return nil
	}
	if info.IsDir() {
		if err := f.room.spend(name, 0); err != nil {
			return err
		}
		return f.walk(name)
	}
	if err := f.room.spend(name, info.Size()); err != nil {
		return fmt.Errorf("%w: list what the chart doesn't need in %s", err, ignore.HelmIgnore)
	}
	data, err := readFile(onDisk, MaxChartFileSize)
	if err != nil {
		return err
	}
	f.files = append(f.files, newFile(name, data))
	return nil
}
