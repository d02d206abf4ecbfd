package typed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
)

// Extensions are the typed charts that one provider serves, by the names of their packages. The zero value is ready to use.
type Extensions struct{ packages sync.Map }

// Add takes the parameter of an SDK.
func (e *Extensions) Add(name string, encoded []byte) error {
	if err := json.Unmarshal(encoded, new(Parameter)); err != nil {
		return fmt.Errorf("the SDK of the typed chart %s can't be read: %w. Generate it again with `pulumi install`", name, err)
	}
	// A resource names its package but not the version, so it could be given either chart.
	if earlier, _ := e.packages.LoadOrStore(name, encoded); !bytes.Equal(earlier.([]byte), encoded) {
		return fmt.Errorf("the program has two different typed charts called %s: add one of them with --name", name)
	}
	return nil
}

// Find returns the parameter of a package.
func (e *Extensions) Find(name string) (parameter Parameter, found bool) {
	encoded, found := e.packages.Load(name)
	return parameter, found && json.Unmarshal(encoded.([]byte), &parameter) == nil
}
