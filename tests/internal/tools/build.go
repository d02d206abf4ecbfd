package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/proc"
)

// cached returns the pinned version of a program, and builds it on first use.
func (r recipe) cached(cache string, tool Tool, program string) (string, error) {
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	source := filepath.Join(root, "tests", "tools", r.folder)
	version, err := pinnedVersion(source, r.module)
	if err != nil {
		return "", err
	}
	return buildOnce(filepath.Join(cache, string(tool)+"-"+version, program), func(output string) error {
		fmt.Fprintf(os.Stderr, "Building %s %s into %s. This happens once, and takes about %d min on two cores.\n",
			tool, version, cache, r.coldMinutes)
		return r.build(source, version, output)
	})
}

// buildOnce returns path, and builds it if it is missing. Of several processes that ask at once, one builds and the
// others wait.
func buildOnce(path string, build func(output string) error) (string, error) {
	if exists(path) {
		return path, nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	unlock, err := proc.Lock(filepath.Join(dir, "lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(path) {
		return path, nil
	}
	if err := build(path + ".partial"); err != nil {
		return "", err
	}
	return path, os.Rename(path+".partial", path)
}

func (r recipe) build(source, version, output string) error {
	// Without symbols and DWARF, linking takes half the time.
	ldflags := "-s -w"
	if r.stamp != nil {
		ldflags += " -X " + strings.Join(r.stamp(version), " -X ")
	}
	args := []string{"build", "-buildvcs=false", "-ldflags", ldflags, "-o", output}
	if r.embedded != "" {
		overlay := output + ".overlay.json"
		if err := r.writeOverlay(source, overlay); err != nil {
			return err
		}
		defer os.Remove(overlay)
		args = append(args, "-overlay", overlay)
	}
	_, err := runGo(source, append(args, r.pkg)...)
	return err
}

// writeOverlay makes the embedded file appear beside the main package, with no copy in the checkout.
func (r recipe) writeOverlay(source, overlay string) error {
	out, err := runGo(source, "mod", "download", "-json", r.module)
	if err != nil {
		return err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		return fmt.Errorf("locating %s: %w", r.module, err)
	}
	text, err := json.Marshal(map[string]map[string]string{
		"Replace": {filepath.Base(r.embedded): filepath.Join(module.Dir, r.embedded)},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(overlay, text, 0o600)
}

func pinnedVersion(source, module string) (string, error) {
	path := filepath.Join(source, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`(?m)^(?:require)?\s+` + regexp.QuoteMeta(module) + ` (v\S+)`).FindSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%s doesn't require %s", path, module)
	}
	return string(match[1]), nil
}

func runGo(dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH=")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, &stderr)
	}
	return out, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
