package review_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

func newCertificate(t *testing.T) string {
	t.Helper()
	chain, _, err := cert.GenerateSelfSignedCertKey("web", nil, nil)
	require.NoError(t, err)
	return string(chain)
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// holding is a Secret whose keys don't say what they hold.
func holding(text string) string {
	return of("Secret", "data: {a: "+encoded(text)+", b: "+encoded("password")+"}")
}

func trusting(certificate string) string {
	return "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: x}, " +
		"webhooks: [{name: w, clientConfig: {caBundle: " + encoded(certificate) + "}}]}\n---\n"
}

const mountsSecret = "volumes: [{name: v, secret: {secretName: x}}]"

func TestANewCertificateUnderPodsThatStay(t *testing.T) {
	t.Parallel()
	first := newCertificate(t)
	second := newCertificate(t)
	const found = "Secret x gets a new certificate, and the pods of Deployment x aren't restarted, so they use the old one until they reload it"
	mounting := pod(mountsSecret, "")
	with := func(spec, workload string) string {
		return strings.Replace(workload, "spec: {", "spec: {"+spec+", ", 1)
	}
	variable := func(key string) string {
		return pod("", "env: [{name: E, valueFrom: {secretKeyRef: {name: x, key: "+key+"}}}]")
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"a volume":            {mounting, mounting, found + ". Give the chart"},
		"a projected volume":  {before: pod("volumes: [{name: v, projected: {sources: [{secret: {name: x, items: [{key: a}]}}]}}]", ""), want: found},
		"a variable":          {before: variable("a"), want: found},
		"another variable":    {before: variable("b")},
		"another file":        {before: pod("volumes: [{name: v, secret: {secretName: x, items: [{key: b}]}}]", "")},
		"another Secret":      {before: pod("volumes: [{name: v, secret: {secretName: other}}]", "")},
		"no pods":             {before: with("replicas: 0", mounting)},
		"a restart":           {mounting, pod(mountsSecret, "args: [new]"), ""},
		"a paused rollout":    {with("paused: true", mounting), with("paused: true", pod(mountsSecret, "args: [new]")), found},
		"a new workload":      {"", mounting, ""},
		"its caBundle":        {mounting + trusting(first), mounting + trusting(second), found + "; the caBundle of ValidatingWebhookConfiguration x changes"},
		"a caBundle for both": {mounting + trusting(first), mounting + trusting(first+second), found + ". Give"},
	} {
		if c.after == "" {
			c.after = c.before
		}
		risks := upgrade(t, review.Review{}, holding(first)+c.before, holding(second)+c.after, "").Risks
		assertSays(t, c.want, ofKind(review.Certificate, risks), name)
	}
	for name, c := range map[string][2]string{
		"the same certificate": {holding(first), strings.Replace(holding(first), encoded("password"), encoded("other"), 1)},
		"one more":             {holding(first), holding(first + second)},
		"a new Secret":         {"", holding(second)},
		"a name alone":         {of("Secret", "stringData: {tls.crt: one}"), of("Secret", "stringData: {tls.crt: two}")},
	} {
		assert.Empty(t, ofKind(review.Certificate, upgrade(t, review.Review{}, c[0]+mounting, c[1]+mounting, "").Risks), name)
	}

	// Offline, only being generated says that a certificate is new.
	generated := diff.Fields{parse(t, holding(""))[0].Key().ID(): {"data.a"}}
	withChecksum := diff.Fields{parse(t, mounting)[0].Key().ID(): {"spec.template.metadata.annotations.checksum"}, parse(t, holding(""))[0].Key().ID(): {"data.a"}}
	const question = "a new certificate, under pods that aren't restarted, in Secret x"
	for name, c := range map[string]struct {
		review           review.Review
		risk, notChecked string
	}{
		"generated":       {review: review.Review{Masks: review.Masks{Generated: generated}}, risk: found},
		"with a checksum": {review: review.Review{Masks: review.Masks{Generated: withChecksum}}},
		"looked up":       {review: review.Review{Masks: review.Masks{Generated: generated}, UnknownLookups: true}, notChecked: question},
		"given":           {notChecked: question},
	} {
		release := offline(t, c.review, holding(first)+mounting, holding(second)+mounting)
		assertSays(t, c.risk, ofKind(review.Certificate, release.Risks), name)
		questions := slices.DeleteFunc(release.NotChecked, func(line string) bool { return strings.Contains(line, "the old side is not known") })
		assertSays(t, c.notChecked, questions, name)
	}
}
