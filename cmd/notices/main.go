// Command notices prints the licences and notices of all that is linked into a program, for the plugin's archives.
//
//	go run ./cmd/notices linux-amd64 ./cmd/pulumi-resource-helmchain
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: notices OS-ARCH PACKAGE")
	}
	linked, err := linkedInto(args[1], args[0])
	if err != nil {
		return err
	}
	text, err := notices(linked)
	if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(text)
	return err
}

// listed is a package, as `go list` describes it. Those of the standard library have no module.
type listed struct {
	Dir        string
	EmbedFiles []string
	Module     *module
}

type module struct {
	Path, Version, Dir string
	Main               bool
	Replace            *module
}

// linkedInto returns the works of others that a program has on a platform.
func linkedInto(program, platform string) ([]*work, error) {
	toolchain, err := goCommand(platform, "env", "-json", "GOROOT", "GOVERSION")
	if err != nil {
		return nil, err
	}
	var env struct{ GOROOT, GOVERSION string }
	if err := toolchain.Decode(&env); err != nil {
		return nil, err
	}
	packages, err := goCommand(platform, "list", "-deps", "-json=Dir,EmbedFiles,Module", program)
	if err != nil {
		return nil, err
	}
	standard := &work{name: "Go", source: "https://go.dev/dl/" + env.GOVERSION + ".src.tar.gz", root: env.GOROOT}
	linked := []*work{standard}
	byRoot := map[string]*work{}
	for packages.More() {
		var p listed
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		owner := standard
		if p.Module != nil {
			if p.Module.Main {
				continue
			}
			if byRoot[p.Module.Dir] == nil {
				byRoot[p.Module.Dir] = p.Module.work()
				linked = append(linked, byRoot[p.Module.Dir])
			}
			owner = byRoot[p.Module.Dir]
		}
		owner.used = append(owner.used, p.Dir)
		for _, file := range p.EmbedFiles {
			owner.used = append(owner.used, filepath.Join(p.Dir, filepath.Dir(file)))
		}
	}
	return linked, nil
}

func (m *module) work() *work {
	source := m
	if m.Replace != nil {
		source = m.Replace
	}
	return &work{name: m.Path, source: "go mod download " + source.Path + "@" + source.Version, root: m.Dir}
}

func goCommand(platform string, args ...string) (*json.Decoder, error) {
	goos, goarch, _ := strings.Cut(platform, "-")
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return json.NewDecoder(bytes.NewReader(output)), nil
}
