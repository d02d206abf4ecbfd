package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helmchain/pulumi-helmchain/provider/internal/review"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// database has a container on the claims of a template, and a second one that mounts nothing.
func database(image string) string {
	return of("StatefulSet", `spec: {volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {containers: [
  {name: db, image: "`+image+`", volumeMounts: [{name: data, mountPath: /data}]}, {name: exporter, image: "exporter:1"}]}}}`)
}

func TestAMajorVersionIsToldByTheTag(t *testing.T) {
	t.Parallel()
	digest := "@sha256:" + strings.Repeat("a", 64)
	otherDigest := "@sha256:" + strings.Repeat("b", 64)
	for _, c := range []struct {
		from, to string
		isRisk   bool
	}{
		{"postgres:16", "postgres:17", true},
		{"postgres:17", "postgres:16", true},
		{"postgres:16.4-alpine", "postgres:17.0-alpine", true},
		{"postgres:16.4-alpine", "postgres:16.5-alpine", false},
		{"postgres:16.4.0-debian-11-r5", "postgres:16.4.0-debian-12-r0", false},
		{"prometheus:v2.55.1", "prometheus:v3.0.0", true},
		{"prometheus:v2.55.1", "prometheus:2.55.1", false},
		{"pgvector:pg16", "pgvector:pg17", true},
		{"postgres:16" + digest, "postgres:17" + otherDigest, true},
		{"postgres:16" + digest, "postgres:16" + otherDigest, false},
		{"postgres" + digest, "postgres" + otherDigest, false},
		{"postgres:16", "mirror.example:5000/library/postgres:17", true},
		{"mirror.example:50/postgres", "mirror.example:60/postgres", false},
		{"redis:7", "valkey:8", false},
		{"app:2024.12.1", "app:2025.1.0", false},
		{"app:20241231", "app:20250101", false},
		{"minio:RELEASE.2024-12-18T13-15-44Z", "minio:RELEASE.2025-01-20T14-49-07Z", false},
		{"app:1a2b3c4", "app:9f8e7d6", false},
		{"app:457", "app:458", false},
		{"app:latest", "app:2", false},
	} {
		found := ofKind(review.MajorVersion, upgrade(t, review.Review{}, database(c.from), database(c.to), "").Risks)
		assert.Equal(t, c.isRisk, len(found) == 1, "%s to %s: %v", c.from, c.to, found)
	}
}

func TestAMajorVersionIsARiskOnlyOverExistingData(t *testing.T) {
	t.Parallel()
	const mount = "volumeMounts: [{name: v, mountPath: /data}]"
	const claim = "volumes: [{name: v, persistentVolumeClaim: {claimName: files}}]"
	for name, c := range map[string]struct{ manifest, want string }{
		"a claim":            {pod(claim, "image: 'db:N', "+mount), "db:1 => 2 in Deployment x, over the data in claim files."},
		"a block device":     {pod(claim, "image: 'db:N', volumeDevices: [{name: v}]"), "claim files"},
		"a claim template":   {database("db:N"), "over the data in the claims of template data."},
		"a renamed holder":   {strings.Replace(database("db:N"), "name: db", "name: dbN", 1), "db:1 => 2"},
		"another container":  {strings.Replace(database("db:1"), "exporter:1", "exporter:N", 1), ""},
		"an init container":  {pod(claim+", initContainers: [{name: chown, image: 'shell:N', "+mount+"}]", "image: 'db:1', "+mount), ""},
		"a read-only mount":  {pod(claim, "image: 'db:N', volumeMounts: [{name: v, readOnly: true}]"), ""},
		"a scratch volume":   {pod("volumes: [{name: v, emptyDir: {}}]", "image: 'db:N', "+mount), ""},
		"a claim of its own": {pod(strings.Replace(claim, "files", "filesN", 1), "image: 'db:N', "+mount), ""},
	} {
		at := func(version string) string {
			return strings.NewReplacer(":N", ":"+version, "dbN", "db"+version, "filesN", "files"+version).Replace(c.manifest)
		}
		assertSays(t, c.want, ofKind(review.MajorVersion, upgrade(t, review.Review{}, at("1"), at("2"), "").Risks), name)
		assert.Empty(t, ofKind(review.MajorVersion, upgrade(t, review.Review{}, "", at("2"), "").Risks), "a new object with %s", name)
	}
}

func TestAMajorVersionKeepsASecretImageSecret(t *testing.T) {
	t.Parallel()
	r := review.Review{Masks: review.Masks{Secret: []diff.Fields{{diff.Everything: {""}}}}}
	found := ofKind(review.MajorVersion, upgrade(t, r, database("private:1"), database("private:2"), "").Risks)
	assertSays(t, "[secret] => [secret]", found, "")
	assert.NotContains(t, strings.Join(found, ""), "private")
}

func TestAMajorVersionIsNotCheckedWithoutTheOldSide(t *testing.T) {
	t.Parallel()
	assertSays(t, "risks, where the old side is not known: StatefulSet x", offline(t, review.Review{}, database("db:1"), database("db:2")).NotChecked, "")
	assert.Empty(t, offline(t, review.Review{}, database("db:1"), database("db:1")).NotChecked)
}
