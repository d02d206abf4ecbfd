package checks_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/tests/internal/cluster"
	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
	"github.com/helmchain/pulumi-helmchain/tests/internal/stack"
	"github.com/helmchain/pulumi-helmchain/tests/internal/webhook"
)

func TestAWebhooksDenialShowsNoneOfTheDataThatItQuotes(t *testing.T) {
	k, s := shared.New(t)
	const password = "Hunter2-of-the-chart"
	startWebhook(t, k, "Validating", "secrets", func(r webhook.Review) webhook.Verdict {
		if r.Name != "login" {
			return webhook.Verdict{}
		}
		return webhook.Verdict{Deny: fmt.Sprintf("the password %q is weak: %s", password, cluster.Field(r.Object, ".data.url"))}
	})
	const url = "db://app:" + password + "@db"
	s.Templates("app", "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {url: '"+url+"'}}")
	s.Resources(stack.Chart("app", "chart: ./app, namespace: "+k.Namespace))
	output := s.Fails("up", "--skip-preview")
	e2e.AssertLine(t, output, "Secret "+k.Namespace+"/login", `the password "[secret]" is weak: [secret]`)
	output += s.Saved().Text + s.Helm(3, "history", "app", "--namespace", k.Namespace, "--output", "json")
	assert.NotContains(t, output, password)
	assert.NotContains(t, output, base64.StdEncoding.EncodeToString([]byte(url)))
}
