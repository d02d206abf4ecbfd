package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// fileSystem holds the folders of charts. Its methods are as in package os.
type fileSystem interface {
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
	// Names lists a folder in order.
	Names(path string) ([]string, error)
}

// place is a file or a folder, on this machine or in a git commit. The zero value is nowhere.
type place struct {
	in   fileSystem
	path string
}

func onDisk(path string) place { return place{disk{}, path} }

func (p place) isOnDisk() bool { return p.in == disk{} }

// at returns the place that a path leads to from this one, which is always in the same file system.
func (p place) at(path string) place {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.path, path)
	}
	return place{p.in, path}
}

func (p place) stat() (fs.FileInfo, error) {
	if p.in == nil {
		return nil, fs.ErrNotExist
	}
	return p.in.Stat(p.path)
}

func (p place) isFolder() bool {
	info, err := p.stat()
	return err == nil && info.IsDir()
}

// isChart reports a file, or a folder that has a Chart.yaml.
func (p place) isChart() bool {
	if p.isFolder() {
		p = p.at("Chart.yaml")
	}
	_, err := p.stat()
	return err == nil
}

func (p place) isChartFolder() bool { return p.isFolder() && p.isChart() }

func (p place) names() ([]string, error) { return p.in.Names(p.path) }

func (p place) read(limit int64) ([]byte, error) {
	info, err := p.stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", p.path)
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is %w", p.path, tooLarge(limit))
	}
	return p.in.ReadFile(p.path)
}

func readFile(path string, limit int64) ([]byte, error) { return onDisk(path).read(limit) }

// disk is the file system of this machine.
type disk struct{}

func (disk) Stat(path string) (fs.FileInfo, error)  { return os.Stat(path) }
func (disk) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(path) }
func (disk) ReadFile(path string) ([]byte, error)   { return os.ReadFile(path) }

func (disk) Names(path string) (names []string, err error) {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
