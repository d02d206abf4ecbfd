package render

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// An argument such as "." may name a folder by chance, so only this much of each is read.
const (
	maxDigestedFiles = 1000
	maxDigestedBytes = 8 << 20
)

// Digest sums up the files that the post-renderer is seen to use: the command, and the files and folders that its
// arguments name. A compiled program is left out, since each machine has a build of its own.
func (p *PostRenderer) Digest() string {
	hash := sha256.New()
	if program, err := exec.LookPath(p.Command); err == nil && isScript(program) {
		digestTree(hash, program)
	}
	for _, arg := range p.Args {
		digestTree(hash, arg)
		if _, value, isOption := strings.Cut(arg, "="); isOption {
			digestTree(hash, value)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// isScript tells text from a compiled program, whose header always has a zero byte.
func isScript(path string) bool {
	var start strings.Builder
	copyFile(&start, path, 512)
	return !strings.Contains(start.String(), "\x00")
}

// digestTree writes the names and contents of a file or a folder. What can't be read is left for the post-renderer to report.
func digestTree(hash io.Writer, root string) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		digestFile(hash, root, "", maxDigestedBytes)
		return
	}
	if filepath.Dir(root) == root && filepath.IsAbs(root) {
		// A slash on its own is an argument to a program such as tr.
		return
	}
	files, room := 0, int64(maxDigestedBytes)
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch files++; {
		case files > maxDigestedFiles || room == 0:
			return fs.SkipAll
		case err != nil:
			return nil
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		room -= digestFile(hash, filepath.Join(root, name), name, room)
		return nil
	})
}

func digestFile(hash io.Writer, path, name string, limit int64) (size int64) {
	if size = copyFile(hash, path, limit); size > 0 {
		fmt.Fprintf(hash, "\n%q %d\n", name, size)
	}
	return size
}

// copyFile opens only a regular file: an argument may be a device or a pipe.
func copyFile(to io.Writer, path string, limit int64) int64 {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return 0
	}
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := io.Copy(to, io.LimitReader(file, limit))
	return size
}
