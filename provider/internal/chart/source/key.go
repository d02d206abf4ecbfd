package source

import (
	"crypto/sha256"
	"fmt"
)

// keyOf identifies values that hold no pointers.
func keyOf(parts ...any) string {
	return digestOf(fmt.Appendf(nil, "%#v", parts))
}

func digestOf(data []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
