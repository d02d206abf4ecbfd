package values

import (
	"bytes"
	"fmt"
	"path/filepath"
)

// ParseFinal is Parse for a file on disk. It refuses one that helmfile would first have rendered or decrypted, whose
// templates or ciphertexts would otherwise be deployed in place of the values.
func ParseFinal(file File) (map[string]any, error) {
	const otherwise = "If the chart is meant to get this very text, pass it as a StringAsset"
	if filepath.Ext(file.Name) == ".gotmpl" && bytes.Contains(file.Data, []byte("{{")) {
		return nil, fmt.Errorf("values file %s is a template, and values files are not rendered: compute its values in the program, "+
			"or save the result with `helmfile write-values`. %s", file.Name, otherwise)
	}
	parsed, err := Parse(file)
	if sops, _ := parsed["sops"].(map[string]any); sops["mac"] != nil {
		return nil, fmt.Errorf("values file %s is encrypted with SOPS, and values files are not decrypted: move its values "+
			"to the stack with `pulumi config set --secret`. %s", file.Name, otherwise)
	}
	return parsed, err
}
