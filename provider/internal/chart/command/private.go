package command

import (
	"fmt"
	"os"
)

// PrivateFiles gives a program the secrets that it reads only from files. On Linux they are in memory and have no name,
// so that not even a killed provider leaves one behind. Elsewhere they are temporary files that only the user can read.
type PrivateFiles struct {
	// Err is the last failure of Add.
	Err error

	open  []*os.File
	named []string
}

// Add returns the path of a new file, which lasts until Release.
func (p *PrivateFiles) Add(data []byte) string {
	file, err := os.CreateTemp("/dev/shm", "helmchain-")
	if err != nil {
		file, err = os.CreateTemp("", "helmchain-")
	}
	if err != nil {
		p.Err = fmt.Errorf("making a temporary file: %w", err)
		return ""
	}
	p.open = append(p.open, file)
	path := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	if target, _ := os.Readlink(path); target == "" || os.Remove(file.Name()) != nil {
		path = file.Name()
		p.named = append(p.named, path)
	}
	if _, err := file.Write(data); err != nil {
		p.Err = fmt.Errorf("writing a temporary file: %w", err)
	}
	return path
}

// Release deletes the files.
func (p *PrivateFiles) Release() {
	for _, file := range p.open {
		_ = file.Close()
	}
	for _, path := range p.named {
		_ = os.Remove(path)
	}
}
