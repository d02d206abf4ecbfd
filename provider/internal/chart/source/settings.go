package source

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/source/downloader"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// repository is what `helm repo add` saved.
type repository struct {
	Name     string `yaml:"name"`
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`

	// files holds those that have been read, for all the repositories of the run.
	files *memo.Map[string, []byte]
}

func readRepositories() ([]repository, error) {
	data, err := os.ReadFile(downloader.RepositoriesFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", downloader.RepositoriesFile(), err)
	}
	var file struct {
		Repositories []repository `yaml:"repositories"`
	}
	// After a type error the well-formed entries are still there. Other errors may quote a password.
	var partial *yaml.TypeError
	if err := yaml.Unmarshal(data, &file); err != nil && !errors.As(err, &partial) {
		return nil, fmt.Errorf("%s is not valid YAML", downloader.RepositoriesFile())
	}
	files := new(memo.Map[string, []byte])
	for i := range file.Repositories {
		file.Repositories[i].files = files
	}
	return file.Repositories, nil
}

// aliasIn returns the name of the saved repository that a dependency's repository stands for, if it does.
func aliasIn(repository string) (alias string, ok bool) {
	if alias, ok = strings.CutPrefix(repository, "@"); ok {
		return alias, true
	}
	return strings.CutPrefix(repository, "alias:")
}

func (l locator) repositoryNamed(name string) (repository, error) {
	repositories, err := l.repositories()
	if err != nil {
		return repository{}, err
	}
	for _, known := range repositories {
		if known.Name == name {
			return known, nil
		}
	}
	return repository{}, fmt.Errorf("no repository is named %q in %s: run `helm repo add`, or set repositoryOpts.repo",
		name, downloader.RepositoriesFile())
}

// repositoryHolding returns the saved repository closest above address, if there is one.
func (l locator) repositoryHolding(address *url.URL) repository {
	repositories, _ := l.repositories() // an address works without Helm's settings
	var closest repository
	longest := 0
	for _, known := range repositories {
		base, err := parseAddress(known.URL)
		if err != nil || originOf(base) != originOf(address) {
			continue
		}
		prefix := strings.TrimSuffix(base.Path, "/") + "/"
		if strings.HasPrefix(address.Path+"/", prefix) && len(prefix) > longest {
			closest = known
			longest = len(prefix)
		}
	}
	return closest
}

// fill adds the saved settings to a wherever it has none of its own.
func (r repository) fill(a access) (access, error) {
	if !a.hasLogin() {
		a.username = r.Username
		a.password = r.Password
	}
	a.insecure = r.Insecure && len(a.ca) == 0
	var err error
	read := func(into *[]byte, file *string, path string) {
		if len(*into) == 0 && path != "" && err == nil {
			*file = path
			*into, err = r.files.Try(path, func() ([]byte, error) { return os.ReadFile(path) })
		}
	}
	read(&a.ca, &a.caFile, r.CAFile)
	read(&a.cert, &a.certFile, r.CertFile)
	read(&a.key, &a.keyFile, r.KeyFile)
	if err != nil {
		return access{}, fmt.Errorf("repository %q in %s: %w", r.Name, downloader.RepositoriesFile(), err)
	}
	return a, nil
}
