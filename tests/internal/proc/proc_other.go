//go:build !linux

package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Attributes give a child its own process group.
func Attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

func processTable() ([]entry, error) {
	out, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	var table []entry
	for line := range strings.Lines(string(out)) {
		var e entry
		if _, err := fmt.Sscan(line, &e.pid, &e.parent); err == nil {
			table = append(table, e)
		}
	}
	return table, nil
}

func programOf(pid int) string {
	out, _ := exec.Command("ps", "-o", "comm=", "-p", strconv.Itoa(pid)).Output()
	return filepath.Base(strings.TrimSpace(string(out)))
}
