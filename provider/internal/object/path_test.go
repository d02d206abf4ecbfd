package object

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPathGivesWhatKubectlPrints(t *testing.T) {
	t.Parallel()
	documents, _ := ReadStream([]byte("{data: {tls.crt: pem, none: null}, ports: [{name: web, port: 80}, {name: big, port: 21600000}], ready: false}"))
	for path, want := range map[JSONPath]string{
		".ports[0].port":                  "80",
		"ports[1].port":                   "21600000",
		"$.ready":                         "false",
		"{.ports[0].name}:{.ready}":       "web:false",
		`.ports[?(@.name=="web")].port`:   "80",
		".ports[*].name":                  "web big",
		".ports[0]":                       `{"name":"web","port":80}`,
		`.data.tls\.crt`:                  "pem",
		".data['tls.crt']":                "pem",
		`.data["tls\.crt"]`:               "pem",
		".data.none":                      "",
		".absent.field":                   "",
		".ports[7].port":                  "",
		`.ports[?(@.name=="other")].port`: "",
	} {
		assert.NoError(t, path.Validate(), path)
		assert.Equal(t, want, path.In(documents[0].(map[string]any)), path)
	}
	for _, path := range []JSONPath{".ports[", "{.ready", ".ports[a]"} {
		assert.Error(t, path.Validate(), path)
	}
}
