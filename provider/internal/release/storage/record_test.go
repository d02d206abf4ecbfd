package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/render"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

func recordOf(t *testing.T, revision int, chart *engine.Chart, hooks ...*engine.Hook) *Record {
	t.Helper()
	record, err := NewRecord(object.Release{Namespace: "shop", Name: "web"}, revision, &render.Result{Chart: chart, Manifest: &engine.Manifest{Hooks: hooks}})
	require.NoError(t, err)
	return record
}

func TestHooksRunByWeightThenName(t *testing.T) {
	t.Parallel()
	hook := func(name string, weight int, events ...string) *engine.Hook {
		return &engine.Hook{Manifest: fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {%s}}", name), Weight: weight, Events: events}
	}
	names := func(revision int, event string) (names []string) {
		record := recordOf(t, revision, nil, hook("name: ten", 10, "pre-install"), hook("name: z", 2, "pre-install", "post-delete"),
			hook("name: a", 2, "pre-install"), hook("name: first", -1, "pre-install"), hook("generateName: run-", 0, "post-install"))
		for _, h := range object.HooksFor(record.Hooks, event) {
			names = append(names, h.GetName())
		}
		return names
	}
	assert.Equal(t, []string{"first", "a", "z", "ten"}, names(1, "pre-install"))
	assert.Equal(t, []string{"z"}, names(1, "post-delete"))

	generated := names(1, "post-install")
	assert.Regexp(t, `^run-\w{5}$`, generated[0])
	assert.Equal(t, generated, names(1, "post-install"), "a second attempt must find the same Job")
	assert.NotEqual(t, generated, names(2, "post-install"))
}

func zipped(text string) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, compressed.Bytes())
}

func TestARecordIsStoredAsGzippedJSONWithItsLatestStatus(t *testing.T) {
	t.Parallel()
	record := recordOf(t, 3, &engine.Chart{
		Metadata: &engine.Metadata{Name: "web"}, Lock: &engine.Lock{Digest: "d"}, Schema: []byte("{}"), Values: map[string]any{"a": strings.Repeat("b", 100_000)},
		Templates: []*engine.File{{Name: "e", Data: []byte("f")}}, Files: []*engine.File{},
	})
	record.Helm.Manifest, record.Helm.Config = "kind: A", map[string]any{"c": true}
	for _, status := range []string{Failed, Deployed} {
		record.SetStatus(status, "so far")
		encoded, err := record.Encode()
		require.NoError(t, err)
		reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded)))
		require.NoError(t, err)
		reader.Multistream(false)
		got, err := io.ReadAll(reader)
		require.NoError(t, err)
		want, err := json.Marshal(record.Helm)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
	}
}

func TestRecordsOfBothHelmsOpenAndKeepTheirFields(t *testing.T) {
	t.Parallel()
	for stored, serverSide := range map[string]bool{
		`{"version": 2, "info": {"deleted": "", "status": "deployed"}, "hooks": [{"last_run": {"started_at": "", "phase": ""}}]}`: false,
		`{"version": 2, "info": {"status": "deployed", "rollback_revision": 1}, "apply_method": "ssa"}`:                           true,
	} {
		for _, encoded := range [][]byte{zipped(stored), base64.StdEncoding.AppendEncode(nil, []byte(stored))} {
			record, err := decode(encoded)
			require.NoError(t, err)
			encoded, err = record.Encode()
			require.NoError(t, err)
			again, err := decode(encoded)
			require.NoError(t, err)
			assert.Equal(t, record.Helm, again.Helm)
			assert.Equal(t, []any{2, Deployed, serverSide}, []any{again.Revision(), again.Status(), again.ServerSide()})
		}
	}
	whole := zipped(`{"info": {}}`)
	for _, damaged := range [][]byte{nil, []byte("not base64"), whole[:len(whole)-8], zipped("{}"), zipped("null")} {
		_, err := decode(damaged)
		assert.Error(t, err, string(damaged))
	}
}

func TestALargeRecordDoesWithoutItsFilesButTheChartKeepsThem(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	large := []*engine.File{{Name: "noise", Data: noise}}
	chart := &engine.Chart{Files: large}
	assert.NoError(t, recordOf(t, 1, chart).Fit())
	assert.Len(t, chart.Files, 1)
	assert.ErrorContains(t, recordOf(t, 1, &engine.Chart{Templates: large}).Fit(), "the limit is 1 MiB")
}

func TestJSONThatIsNotMeasuredFitsEvenIfItDoesNotCompress(t *testing.T) {
	t.Parallel()
	noise := make([]byte, 800<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	_, err := pack(noise[:alwaysFits], gzip.DefaultCompression)
	require.NoError(t, err)
	_, err = pack(noise, gzip.DefaultCompression)
	assert.ErrorContains(t, err, "the limit is 1 MiB")
}

func TestARecordThatFitsOnlyAtHelmsCompressionIsStored(t *testing.T) {
	t.Parallel()
	// Pieces of one text in two letters have many near matches, among which only the highest level finds the longest.
	random := rand.New(rand.NewChaCha8([32]byte{}))
	var lines, manifest []byte
	for range 20_000 {
		lines = append(lines, "ab"[random.IntN(2)])
	}
	for range 3000 {
		start := random.IntN(len(lines) - 100)
		manifest = append(manifest, lines[start:start+100]...)
	}
	sizeAt := func(level int, record *Record) int {
		var compressed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&compressed, level)
		text, err := json.Marshal(record.Helm)
		require.NoError(t, err)
		_, err = writer.Write(text)
		require.NoError(t, errors.Join(err, writer.Close()))
		return base64.StdEncoding.EncodedLen(compressed.Len())
	}
	noise := make([]byte, 725<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	record := recordOf(t, 1, &engine.Chart{Templates: []*engine.File{{Name: "noise", Data: noise}}})
	record.Helm.Manifest = string(manifest)
	require.Greater(t, sizeAt(gzip.DefaultCompression, record), 1<<20)

	require.NoError(t, record.Fit())
	encoded, err := record.Encode()
	require.NoError(t, err)
	assert.Len(t, encoded, sizeAt(gzip.BestCompression, record))
}
