package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	checkout = "../.."
	module   = "github.com/helmchain/pulumi-helmchain"
)

// code is what the product's packages do, by their short names.
type code struct {
	// imports has an entry for each package. A library keeps its whole path.
	imports map[string][]string
	// connecting holds the packages that make a Kubernetes client.
	connecting map[string]bool
}

// shortName is how the page names one of the product's packages.
func shortName(path string) string {
	for _, prefix := range []string{"/provider/internal/", "/provider/", "/"} {
		if name, ok := strings.CutPrefix(path, module+prefix); ok {
			return name
		}
	}
	return path
}

// readCode parses the files itself. The imports that `go list` gives leave out other systems' files, and Go's test cache
// would not see them change.
func readCode(t *testing.T) code {
	list := exec.CommandContext(t.Context(), "go", "list", "-find", "./provider/...")
	list.Dir, list.Stderr = checkout, os.Stderr
	paths, err := list.Output()
	require.NoError(t, err)

	c := code{imports: map[string][]string{}, connecting: map[string]bool{}}
	for path := range strings.FieldsSeq(string(paths)) {
		c.imports[shortName(path)] = nil
		files, err := filepath.Glob(filepath.Join(checkout, strings.TrimPrefix(path, module), "*.go"))
		require.NoError(t, err)
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") {
				text, err := os.ReadFile(file)
				require.NoError(t, err)
				c.add(t, shortName(path), string(text))
			}
		}
	}
	return c
}

// clientMaker matches client-go's constructors, and our function that gives a transport with credentials and no guard.
var clientMaker = regexp.MustCompile(`\.New\w*ForConfig|RESTClientFor|^kube\.Transport$`)

// add notes a source file of a package.
func (c code) add(t *testing.T, name, source string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for _, imported := range file.Imports {
		c.imports[name] = append(c.imports[name], shortName(strings.Trim(imported.Path.Value, `"`)))
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if from, ok := selector.X.(*ast.Ident); ok && clientMaker.MatchString(from.Name+"."+selector.Sel.Name) {
				c.connecting[name] = true
			}
		}
	}
}

func (c code) isLibrary(name string) bool {
	_, isOurs := c.imports[name]
	return !isOurs
}

func (c code) hasFolder(folder string) bool {
	for name := range c.imports {
		if isUnder(name, []string{folder}) {
			return true
		}
	}
	return false
}
