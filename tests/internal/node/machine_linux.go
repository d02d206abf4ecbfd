package node

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
	"github.com/helmchain/pulumi-helmchain/tests/internal/tools"
)

//go:embed files
var files embed.FS

// The node's users are mapped to a range of the machine's that owns nothing.
var users = []syscall.SysProcIDMap{{ContainerID: 0, HostID: 1_000_000_000, Size: 1 << 16}}

// runBesideNode starts a node, runs this test binary again in the node's network, and then removes the node.
// Both are children that the kernel kills if this process is killed.
func runBesideNode() error {
	if os.Geteuid() != 0 {
		return errors.New("the tests on a real node need root")
	}
	dir, err := os.MkdirTemp("", "helmchain-node-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := install(dir); err != nil {
		return err
	}
	machine, err := boot(dir)
	if err != nil {
		return fmt.Errorf("starting the node in namespaces of its own: %w", err)
	}
	defer machine.Stop()

	cmd := exec.Command("nsenter", append([]string{"--net", "--target", strconv.Itoa(machine.Pid)}, os.Args...)...)
	cmd.Env = append(os.Environ(), dirVariable+"="+dir, "TMPDIR="+dir)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	tests, err := proc.Start(cmd, os.DevNull)
	if err != nil {
		return err
	}
	defer tests.Stop()

	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	select {
	case <-tests.Done():
		return tests.Wait()
	case <-machine.Done():
		return fmt.Errorf("the node stopped:\n%s", endOfLog(dir))
	case <-interrupted:
		return errors.New("interrupted")
	}
}

// install copies the node's programs and settings to dir, since its root can't read the user's cache.
func install(dir string) error {
	cache, err := tools.CacheDir()
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(cache, "node"))); err != nil {
		return fmt.Errorf("copying the node's programs, which `make test-node` installs: %w", err)
	}
	settings, err := fs.Sub(files, "files")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, settings); err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, users[0].HostID, users[0].HostID))
	})
}

func boot(dir string) (*proc.Process, error) {
	cmd := exec.Command("/bin/sh", "init.sh")
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + dir + "/bin:/usr/sbin:/usr/bin:/sbin:/bin", "LD_LIBRARY_PATH=" + dir + "/lib"}
	attributes := proc.Attributes()
	attributes.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS |
		syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS
	attributes.UidMappings = users
	attributes.GidMappings = users
	attributes.GidMappingsEnableSetgroups = true
	attributes.Credential = &syscall.Credential{Uid: 0, Gid: 0}
	cmd.SysProcAttr = attributes
	return proc.Start(cmd, filepath.Join(dir, logFile))
}
