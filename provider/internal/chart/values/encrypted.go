package values

import "fmt"

// ParseUnencrypted is Parse for a file on disk. It refuses one that helmfile or helm-secrets would first have decrypted, whose
// ciphertexts would otherwise replace a release's passwords.
func ParseUnencrypted(file File) (map[string]any, error) {
	parsed, err := Parse(file)
	if sops, _ := parsed["sops"].(map[string]any); sops["mac"] != nil {
		return nil, fmt.Errorf("values file %s is encrypted with SOPS, and values files are not decrypted: move its values to the stack "+
			"with `pulumi config set --secret`. If the chart is meant to get this very text, pass it as a StringAsset", file.Name)
	}
	return parsed, err
}
