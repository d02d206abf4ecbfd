package node

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

const (
	// Image has busybox, and the commands `note` and `await` (see Notes). By default it sleeps.
	Image = "example.invalid/busybox:1"
	// NextImage is another tag of it.
	NextImage = "example.invalid/busybox:2"
	// MissingImage can't be pulled.
	MissingImage = "example.invalid/busybox:missing"
)

// Load gives the node an image that is Image with more programs. Their keys are paths, such as "bin/app".
func Load(t testing.TB, name string, programs map[string][]byte) {
	t.Helper()
	require.NoError(t, load(programs, name))
}

// loading keeps two tests from importing the same image at once.
var loading sync.Mutex

func load(programs map[string][]byte, names ...string) error {
	loading.Lock()
	defer loading.Unlock()
	root, err := busybox()
	if err != nil {
		return err
	}
	for path, program := range programs {
		root[path] = executable(program)
	}
	image, err := imageArchive(root, names)
	if err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(dir, "bin", "ctr"), "--address", socket(), "--namespace", "k8s.io", "images", "import", "-")
	cmd.Stdin = bytes.NewReader(image)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("importing %s: %w\n%s", names[0], err, out)
	}
	return nil
}

func busybox() (fstest.MapFS, error) {
	path := filepath.Join(dir, "bin", "busybox")
	program, readErr := os.ReadFile(path)
	commands, listErr := exec.Command(path, "--list").Output()
	root := fstest.MapFS{}
	for command := range strings.FieldsSeq(string(commands)) {
		root["bin/"+command] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("busybox")}
	}
	maps.Copy(root, fstest.MapFS{
		"bin/busybox": executable(program),
		"bin/note":    executable([]byte(noteScript)),
		"bin/await":   executable([]byte(awaitScript)),
		"tmp":         {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
	})
	return root, errors.Join(readErr, listErr)
}

func executable(program []byte) *fstest.MapFile { return &fstest.MapFile{Mode: 0o755, Data: program} }

// imageArchive has the format of `docker save`, with root as its one layer.
func imageArchive(root fs.FS, names []string) ([]byte, error) {
	layer, err := archive(root)
	if err != nil {
		return nil, err
	}
	tags, err := json.Marshal(names)
	if err != nil {
		return nil, err
	}
	const config = `{"os": "linux", "architecture": %q, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]},
		"config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "trap exit TERM; sleep 1d & wait"]}}`
	return archive(fstest.MapFS{
		"layer.tar":     {Data: layer},
		"config.json":   {Data: fmt.Appendf(nil, config, runtime.GOARCH, sha256.Sum256(layer))},
		"manifest.json": {Data: fmt.Appendf(nil, `[{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": %s}]`, tags)},
	})
}

func archive(files fs.FS) ([]byte, error) {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	err := errors.Join(writer.AddFS(files), writer.Close())
	return buffer.Bytes(), err
}
