package values

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEncryptedFileIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, text, want string }{
		{"web.yaml.gotmpl", `image: "nginx:{{ .Values.tag }}"`, ""},
		{"secrets.yaml", `{password: "ENC[AES256_GCM,data:x]", sops: {mac: "ENC[AES256_GCM,data:y]"}}`, "encrypted with SOPS"},
		{"web.yaml", `sops: {enabled: true}`, ""},
		{"web.yaml", `sops: true`, ""},
		{"web.yaml", `[1]`, "must be a map"},
	} {
		_, err := ParseUnencrypted(File{Name: c.name, Data: []byte(c.text)})
		if c.want == "" {
			assert.NoError(t, err, c.text)
		} else {
			assert.ErrorContains(t, err, c.want, c.text)
		}
	}
}
