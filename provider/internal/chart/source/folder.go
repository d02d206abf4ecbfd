package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine/engines"
)

// folder collects the files that Helm would load, following links as it does, but within one budget.
type folder struct {
	root    place
	ignored engine.Ignored
	room    *budget
	files   []*engine.File
}

func loadFolder(version engine.Version, root place) (*engine.Chart, error) {
	if _, err := root.at("Chart.yaml").stat(); errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the folder has no Chart.yaml")
	}
	rules, err := root.at(engine.IgnoreFile).read(MaxChartSize)
	helm := engines.Of(version)
	f := folder{root: root, room: newBudget(version)}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		f.ignored, err = helm.Ignore(bytes.NewReader(rules))
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", engine.IgnoreFile, err)
	}
	if err := f.walk(""); err != nil {
		return nil, err
	}
	return loadFiles(helm, f.files, f.room)
}

func (f *folder) walk(dir string) error {
	entries, err := f.root.at(dir).names()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := f.add(path.Join(dir, entry)); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) add(name string) error {
	file := f.root.at(name)
	info, err := file.stat()
	if err != nil {
		// Editors mark an open file with a link to nowhere.
		if link, linkErr := file.in.Lstat(file.path); linkErr == nil && f.ignored(name, link) {
			return nil
		}
		return err
	}
	if f.ignored(name, info) {
		return nil
	}
	if info.IsDir() {
		if err := f.room.spend(name, 0); err != nil {
			return err
		}
		return f.walk(name)
	}
	if err := f.room.spend(name, info.Size()); err != nil {
		return fmt.Errorf("%w: list what the chart doesn't need in %s", err, engine.IgnoreFile)
	}
	data, err := file.read(MaxChartSize)
	if err != nil {
		return err
	}
	f.files = append(f.files, newFile(name, data))
	return nil
}
