package data

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
)

const generating = `{{- $password := randAlphaNum 16 }}
{{- $token := randAlphaNum 16 | sha256sum }}
{{- $client := randAlphaNum 16 }}
{{- $ca := genCA "ca" 1 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ $password | b64enc }}
  twice: {{ randAlphaNum 16 | b64enc | b64enc }}
  token: {{ $token | b64enc }}
  key: {{ genPrivateKey "ecdsa" | b64enc }}
  ca.crt: {{ $ca.Cert | b64enc }}
  ca.key: {{ $ca.Key | b64enc }}
stringData:
  url: postgres://app:{{ $password }}@{{ .Values.host }}/db
  id: {{ tpl "{{ uuidv4 }}" . }}
  client: {{ sha256sum $client | quote }}
  {{- range keys (dict "ann" 1 "bo" 2 "cy" 3) }}
  {{ . }}: {{ randAlpha 12 }}
  {{- end }}
  htpasswd: {{ htpasswd "admin" .Values.host }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  hash: {{ sha256sum $password | quote }}
  token: "Bearer {{ $token }}"
  client: {{ quote $client }}
  roll: {{ randAlphaNum 8 | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: for-hooks
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
stringData: {password: "{{ $password }}", own: "{{ randAlpha 12 }}"}
`

func decoded(t *testing.T, k *cluster.Kube, secret string) map[string]string {
	t.Helper()
	data, values := k.Get("Secret", secret).Object["data"].(map[string]any), map[string]string{}
	for name, value := range data {
		text, err := base64.StdEncoding.DecodeString(value.(string))
		require.NoError(t, err)
		values[name] = string(text)
	}
	return values
}

func TestAGeneratedValueLastsWhereverTheChartRepeatsIt(t *testing.T) {
	t.Parallel()
	for _, installer := range []string{"today", "0760071", "helm"} {
		t.Run(installer, func(t *testing.T) {
			k, s := start(t)
			s.Chart("app", map[string]string{"templates/all.yaml": generating})
			program := func(host string) {
				s.Resources(stack.Chart("app", "chart: ./app, takeOwnership: true, values: {host: "+host+"}"))
			}
			switch program("first"); installer {
			case "helm":
				s.Helm(3, "install", "app", "./app", "--set", "host=first")
			case "0760071":
				require.NoError(t, s.UseProvider(installer))
				fallthrough
			default:
				s.Must(up...)
			}
			require.NoError(t, s.UseProvider(""))
			before, hook, roll := decoded(t, k, "login"), decoded(t, k, "for-hooks"), cluster.Field(k.Get("ConfigMap", "settings"), ".data.roll")

			program("second.example.com")
			s.WantReport()
			shown := s.Up("--diff") + fmt.Sprint(s.ReportFiles("*/*")) + s.Saved().Text
			after, settings := decoded(t, k, "login"), k.Get("ConfigMap", "settings")
			for _, name := range []string{"password", "twice", "token", "key", "id", "ann", "bo", "cy"} {
				assert.Equal(t, before[name], after[name], name)
				assert.NotContains(t, shown, after[name], name)
			}
			for _, name := range []string{"ca.crt", "ca.key", "htpasswd"} {
				assert.NotEqual(t, before[name], after[name], name)
			}
			assert.Equal(t, "postgres://app:"+before["password"]+"@second.example.com/db", after["url"])
			assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(before["password"]))), cluster.Field(settings, ".data.hash"))
			assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(cluster.Field(settings, ".data.client")))), after["client"])
			assert.Equal(t, "Bearer "+before["token"], cluster.Field(settings, ".data.token"))
			assert.NotEqual(t, roll, cluster.Field(settings, ".data.roll"), "no Secret has it")
			assert.Equal(t, hook, decoded(t, k, "for-hooks"))
			assert.Contains(t, s.Helm(3, "get", "manifest", "app"), after["url"])
			s.Refresh("--skip-preview", "--expect-no-changes")
		})
	}
}

func TestAGeneratedValueIsRotatedOnlyOnPurpose(t *testing.T) {
	k, s := start(t)
	s.Templates("app", "{{ $password := .Values.password | default (randAlphaNum 16) }}\n"+secret("login", "{password: '{{ $password }}', url: 'u:{{ $password }}@db'}"),
		e2e.InContainer(e2e.Deployment("web", ""), "env: [{name: SUM, value: '{{ sha256sum $password }}'}]"))
	upgrade := func(values string) (password, output string) {
		s.Resources(stack.Chart("app", "chart: ./app, values: {"+values+"}"))
		output = s.Up()
		login := decoded(t, k, "login")
		assert.Equal(t, "u:"+login["password"]+"@db", login["url"])
		return login["password"], output
	}
	first, _ := upgrade("")

	k.Delete("Secret", "login")
	restored, output := upgrade("a: 1")
	assert.Equal(t, first, restored, "the record has it")
	assert.NotContains(t, output, "restart")

	k.Patch("Secret", "login", "kubectl", "{stringData: {password: ''}}")
	rotated, output := upgrade("a: 2")
	assert.Len(t, rotated, 16)
	assert.NotEqual(t, first, rotated)
	assert.Contains(t, output, "restart: Deployment")

	k.Patch("Secret", "login", "kubectl", "{stringData: {password: by-hand}}")
	edited, _ := upgrade("a: 3")
	assert.Equal(t, "by-hand", edited)
	given, _ := upgrade("password: from-values")
	assert.Equal(t, "from-values", given)
}
