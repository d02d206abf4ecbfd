package typed

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/helmchain/pulumi-helmchain/internal/memo"
)

// Extensions are the typed charts that one provider serves, by the names of their packages. The zero value is ready to use.
type Extensions struct{ packages memo.Map[string, extension] }

type extension struct {
	Parameter
	encoded []byte
}

// Add takes the parameter of an SDK.
func (e *Extensions) Add(name string, encoded []byte) error {
	added := extension{encoded: encoded}
	if err := json.Unmarshal(encoded, &added.Parameter); err != nil {
		return fmt.Errorf("the SDK of the typed chart %s can't be read: %w. Generate it again with `pulumi install`", name, err)
	}
	// A resource names its package but not the version, so it could be given either chart.
	if earlier := e.packages.Get(name, func() extension { return added }); !bytes.Equal(earlier.encoded, encoded) {
		return fmt.Errorf("the program has two different typed charts called %s: add one of them with --name", name)
	}
	return nil
}

// Find returns the parameter of a package. It is shared between callers, who must not change it.
func (e *Extensions) Find(name string) (_ Parameter, found bool) {
	known, found := e.packages.Find(name)
	return known.Parameter, found
}
