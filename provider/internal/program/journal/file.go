package journal

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"time"
)

// sharedFile is a list of entries that the processes of one run append to. Each provider instance is a process of its
// own, and the engine gives them no way to talk. Without a file, it serves this process alone.
//
// The file is private, and is removed at the end of the run unless the provider is killed. It holds URNs, release names,
// the names of the APIs that each Chart brings unless those are secret, each provider's recheck, and salted digests of objects.
type sharedFile struct {
	path string
	file *os.File
	read int64
	// unread holds the entries that went to no file.
	unread []entry
}

func openFile(path string) *sharedFile {
	f := &sharedFile{path: path}
	f.open(os.O_CREATE)
	return f
}

// open turns to the file that is now at the path. Another process removes it if it ends while that is empty.
func (f *sharedFile) open(flags int) {
	if f.path == "" || f.read > 0 {
		return
	}
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return
	}
	if !isPrivate(f.path, file) {
		_ = file.Close()
		return
	}
	if f.file != nil {
		_ = f.file.Close()
	}
	f.file = file
}

// isPrivate guards against a link or a file that another user put in the shared folder.
func isPrivate(path string, file *os.File) bool {
	named, errNamed := os.Lstat(path)
	opened, errOpened := file.Stat()
	return errors.Join(errNamed, errOpened) == nil && os.SameFile(named, opened) && (opened.Mode().Perm() == 0o600 || runtime.GOOS == "windows")
}

func (f *sharedFile) append(e entry) {
	line, _ := json.Marshal(e) // An entry always encodes.
	for range appendTries {
		if f.open(os.O_CREATE); f.file == nil {
			break
		}
		// One write in append mode lands whole, after those of other processes.
		if _, err := f.file.Write(append(line, '\n')); err != nil {
			break
		}
		if !f.isAbandoned() {
			return
		}
	}
	f.unread = append(f.unread, e)
}

// A file whose first line starts like this is about to be removed by the process that wrote that line.
const abandoned = "abandoned by "

// Each further try takes another idle process that ends at that very moment.
const appendTries = 10

func (f *sharedFile) startsWith(text string) bool {
	start := make([]byte, len(text))
	_, err := f.file.ReadAt(start, 0)
	return err == nil && string(start) == text
}

// isAbandoned waits until such a file has gone. One that stays, since that process has died, is used after all.
func (f *sharedFile) isAbandoned() bool {
	if f.read > 0 || !f.startsWith(abandoned) {
		return false
	}
	for deadline := time.Now().Add(time.Second); isPrivate(f.path, f.file); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// abandon reports whether the file is unused and ours to remove. Its first line settles a race with a first entry.
func (f *sharedFile) abandon() bool {
	if info, err := f.file.Stat(); err != nil || info.Size() > 0 {
		return false
	}
	if runtime.GOOS == "windows" {
		// A file that another process has open can't be removed there.
		return true
	}
	line := abandoned + rand.Text() + "\n"
	_, err := f.file.WriteString(line)
	return err == nil && f.startsWith(line)
}

// news returns the entries since the last call, in their order.
func (f *sharedFile) news() (entries []entry) {
	if f.open(0); f.file != nil {
		data, _ := io.ReadAll(io.NewSectionReader(f.file, f.read, math.MaxInt64-f.read)) // What can't be read now is read next time.
		if data = data[:bytes.LastIndexByte(data, '\n')+1]; f.isAbandoned() {
			data = nil
		}
		f.read += int64(len(data))
		for line := range bytes.Lines(data) {
			var e entry
			if json.Unmarshal(line, &e) == nil {
				entries = append(entries, e)
			}
		}
	}
	entries, f.unread = append(entries, f.unread...), nil
	return entries
}

// close removes the file if the run is over, or if nobody has used it.
func (f *sharedFile) close(over bool) {
	if f.file == nil {
		return
	}
	remove := over || f.abandon()
	_ = f.file.Close()
	if remove {
		_ = os.Remove(f.path)
	}
	f.file, f.path = nil, ""
}
