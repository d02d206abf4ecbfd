package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	corev1 "k8s.io/api/core/v1"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/engine"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Helm stores a record as JSON, gzipped and in base64, under DataKey in a ConfigMap or in a Secret of SecretType.
// Its drivers are not used: they can't be cancelled, always take gzip's slowest level, and Helm 3's drop what Helm 4 has added.
const (
	DataKey    = "release"
	SecretType = "helm.sh/release.v1"
)

// encoding lets one record be encoded at a time, since each takes a compressor of its own.
var encoding sync.Mutex

// bulk is the start of a record's JSON, with the fields that are large and never change, as the start of a gzip stream.
// A record is written several times, and only the rest is compressed again.
type bulk struct {
	compressed []byte
	// size and checksum are those of the JSON.
	size     int
	checksum uint32
}

// gzipHeader has no name and no time.
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// newBulk streams the JSON, which may be ten times as large as the result.
func (c *content) newBulk() (_ *bulk, err error) {
	b := &bulk{}
	b.compressed = deflate([]byte(gzipHeader), func(to *flate.Writer) {
		out := io.MultiWriter(to, b)
		field := func(name string, value any, isSet bool) {
			if isSet {
				_, _ = fmt.Fprintf(out, "%q:", name)
				err = errors.Join(err, object.WriteJSON(out, value))
				_, _ = io.WriteString(out, ",")
			}
		}
		_, _ = io.WriteString(out, "{")
		field("chart", inParts(c.Chart), c.Chart != nil)
		field("config", c.Config, len(c.Config) > 0)
		field("manifest", c.Manifest, c.Manifest != "")
		field("version", c.Version, c.Version != 0)
		_ = to.Flush()
	})
	return b, err
}

// inParts has the JSON of a chart, and lets it be written a file at a time.
func inParts(chart *engine.Chart) map[string]any {
	if chart == nil {
		return nil
	}
	each := func(files []*engine.File) (items []any) {
		if files != nil {
			items = make([]any, len(files))
		}
		for i, file := range files {
			items[i] = file
		}
		return items
	}
	return map[string]any{
		"metadata": chart.Metadata, "lock": chart.Lock, "values": chart.Values, "schema": chart.Schema,
		"templates": each(chart.Templates), "files": each(chart.Files),
	}
}

// Write adds to the size and the checksum.
func (b *bulk) Write(data []byte) (int, error) {
	b.size, b.checksum = b.size+len(data), crc32.Update(b.checksum, crc32.IEEETable, data)
	return len(data), nil
}

var compressors = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, flate.DefaultCompression) // The level is valid.
	return writer
}}

// deflate appends what write gives to a compressor. That never fails, since it writes to a buffer.
func deflate(before []byte, write func(*flate.Writer)) []byte {
	stream, writer := bytes.NewBuffer(slices.Clip(before)), compressors.Get().(*flate.Writer)
	defer compressors.Put(writer)
	defer writer.Reset(nil)
	writer.Reset(stream)
	write(writer)
	return stream.Bytes()
}

func (b *bulk) finish(c *content) ([]byte, error) {
	rest := c.Release
	rest.Manifest, rest.Config, rest.Version = "", nil, 0
	data, err := json.Marshal(rest)
	if err != nil {
		return nil, err
	}
	data = data[len("{"):]
	stream := deflate(b.compressed, func(to *flate.Writer) {
		_, _ = to.Write(data)
		_ = to.Close()
	})
	stream = binary.LittleEndian.AppendUint32(stream, crc32.Update(b.checksum, crc32.IEEETable, data))
	return binary.LittleEndian.AppendUint32(stream, uint32(b.size+len(data))), nil //nolint:gosec // The format takes it modulo 2^32.
}

// Prepare does most of the work of Encode ahead of it. Other goroutines may meanwhile change the record's status and labels.
func (r *Record) Prepare() (err error) {
	encoding.Lock()
	defer encoding.Unlock()
	if r.bulk == nil {
		r.bulk, err = r.helm.newBulk()
	}
	return err
}

// Encode returns the record as it is stored: compressed quickly, or as tightly as Helm does if it takes that to fit.
func (r *Record) Encode() (encoded []byte, err error) {
	if err = r.Prepare(); err == nil {
		encoded, err = r.bulk.finish(r.helm)
	}
	if err == nil && base64.StdEncoding.EncodedLen(len(encoded)) > corev1.MaxSecretSize {
		encoded, err = r.helm.compressAsHelm()
	}
	if err != nil {
		return nil, fmt.Errorf("encoding the release record: %w", err)
	}
	if encoded = base64.StdEncoding.AppendEncode(nil, encoded); len(encoded) > corev1.MaxSecretSize {
		return nil, tooLarge(len(encoded))
	}
	return encoded, nil
}

func (c *content) compressAsHelm() ([]byte, error) {
	encoding.Lock()
	defer encoding.Unlock()
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression) // The level is valid.
	err := errors.Join(json.NewEncoder(writer).Encode(c), writer.Close())
	return compressed.Bytes(), err
}

func tooLarge(size int) error {
	return fmt.Errorf("the release record would take %d KiB, and the limit is 1 MiB after gzip and base64: "+
		"it holds the templates, the values and the manifest, so make those smaller or split the chart", size>>10)
}

// Fit reports a record that the API server would refuse to store. It first tries to do without the chart's
// plain files, which no Helm command reads from a record.
func (r *Record) Fit() error {
	_, err := r.Encode()
	if err == nil || len(r.helm.Chart.Files) == 0 {
		return err
	}
	lean := *r.helm.Chart
	lean.Files = nil
	r.helm.Chart = &lean
	r.bulk = nil
	_, err = r.Encode()
	return err
}

func decode(encoded []byte) (*Record, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, err
	}
	// Helm also reads JSON that is not compressed.
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = io.ReadAll(unzipped); err != nil {
			return nil, err
		}
	}
	record := &Record{helm: &content{}}
	if err := json.Unmarshal(data, record.helm); err != nil {
		return nil, err
	}
	if record.helm.Info == nil {
		return nil, errors.New("it has no status")
	}
	return record, nil
}
