// Package dirsize measures folders.
package dirsize

import (
	"io/fs"
	"path/filepath"
)

// Of adds up the files in a folder, at any depth. What can't be read counts for nothing.
func Of(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
