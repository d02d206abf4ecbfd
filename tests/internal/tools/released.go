package tools

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Releases lists the commits that count as released, the oldest first.
var Releases = []string{"0a56635", "0760071"}

// releasedVersions holds the version that each of them had.
var releasedVersions = map[string]string{"0a56635": "0.1.0", "0760071": "0.2.0"}

const releasedPrefix = "helmchain-"

// Released names the helmchain plugin of a released commit.
func Released(commit string) Tool { return Tool(releasedPrefix + commit) }

func releasedPlugin(commit string) (string, error) {
	const program = "pulumi-resource-helmchain"
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	return buildOnce(filepath.Join(cache, string(Released(commit)), program), func(output string) error {
		fmt.Fprintf(os.Stderr, "Building the plugin of commit %s into %s. This happens once.\n", commit, cache)
		source := output + ".source"
		defer os.RemoveAll(source)
		archive := filepath.Join(source, "source.tar")
		if err := os.MkdirAll(source, 0o755); err != nil {
			return err
		}
		if _, err := Git("archive", "--output", archive, commit); err != nil {
			return err
		}
		if out, err := exec.Command("tar", "-xf", archive, "-C", source).CombinedOutput(); err != nil {
			return fmt.Errorf("unpacking commit %s: %w\n%s", commit, err, out)
		}
		version := "-X github.com/helmchain/pulumi-helmchain/provider.Version=" + releasedVersions[commit]
		_, err := runGo(source, "build", "-buildvcs=false", "-ldflags", "-s -w "+version, "-o", output, "./cmd/"+program)
		return err
	})
}

// Git reads the checkout's history, and returns the command's standard output.
func Git(args ...string) ([]byte, error) {
	root, err := Checkout()
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = root, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w\n%sIn a shallow clone, run `git fetch --unshallow` first", args[0], err, &stderr)
	}
	return out, nil
}
