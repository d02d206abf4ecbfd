package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace puts a file in place whole, so that no reader sees half of it. Whoever may read it may enter the folders that it makes.
func Replace(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), mode|mode&0o444>>2); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	_, err = partial.Write(data)
	if err = errors.Join(err, partial.Chmod(mode), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		_ = os.Remove(partial.Name())
	}
	return err
}
