package object_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func TestParseIDReversesID(t *testing.T) {
	t.Parallel()
	for _, key := range []object.Key{
		{GroupKind: object.Deployment, Namespace: "shop", Name: "api"},
		{GroupKind: object.Namespace, Name: "shop"},
		{GroupKind: object.CRD, Name: "widgets.example.com"},
		{GroupKind: object.ValidatingWebhook, Name: "system: a name with spaces"},
	} {
		assert.Equal(t, key, object.ParseID(key.ID()))
	}
}

func TestSelectorNarrowsByEachFieldThatIsSet(t *testing.T) {
	t.Parallel()
	key := object.Key{GroupKind: object.Deployment, Namespace: "shop", Name: "api"}
	assert.True(t, object.Selector{Kind: "Deployment"}.Matches(key))
	assert.True(t, object.Selector{Group: new("apps"), Kind: "Deployment", Namespace: "shop", Name: "api"}.Matches(key))
	for _, other := range []object.Selector{
		{Kind: "Pod"}, {Kind: "Deployment", Group: new("")}, {Kind: "Deployment", Namespace: "x"}, {Kind: "Deployment", Name: "x"},
	} {
		assert.False(t, other.Matches(key), other)
	}
}

func TestStampAddsOwnershipToACopy(t *testing.T) {
	t.Parallel()
	const text = "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: a}, annotations: {note: b}}}"
	original, release := parse(t, text)[0], object.Release{Namespace: "shop", Name: "web"}
	stamped := release.Stamp(original)

	assert.Equal(t, map[string]string{"app": "a", "app.kubernetes.io/managed-by": "Helm"}, stamped.GetLabels())
	assert.Equal(t, map[string]string{"note": "b", "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop"}, stamped.GetAnnotations())
	owner, owned := object.OwnerOf(stamped)
	assert.True(t, owned)
	assert.Equal(t, release, owner)
	_, owned = object.OwnerOf(original)
	assert.False(t, owned)
	assert.Equal(t, parse(t, text)[0], original)
}

func TestAsStoredMovesOnlyASecretsStringData(t *testing.T) {
	t.Parallel()
	const fields = "data: {kept: YQ==, both: YQ==}, stringData: {both: b, empty: null}}"
	secret := parse(t, "{apiVersion: v1, kind: Secret, "+fields)[0]
	assert.Equal(t, parse(t, `{apiVersion: v1, kind: Secret, data: {kept: YQ==, both: Yg==, empty: ""}}`)[0], object.AsStored(secret))
	assert.ElementsMatch(t, []string{"a", "a", "b"}, object.SecretData(secret.Unstructured))

	lookalike := parse(t, "{apiVersion: example.com/v1, kind: Secret, "+fields)[0]
	assert.Equal(t, lookalike, object.AsStored(lookalike))
	assert.Empty(t, object.SecretData(lookalike.Unstructured))

	mistyped := parse(t, "{apiVersion: v1, kind: Secret, stringData: {port: 80}}")[0]
	assert.Equal(t, mistyped, object.AsStored(mistyped))
}

func TestADigestIsThatOfFormat1(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "f2c74e4dfb12c53dca55", object.Digest("a", map[string]any{"b": []any{int64(1), "<"}}))
}
