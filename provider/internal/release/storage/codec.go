package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
)

// Helm stores a record as JSON, gzipped and in base64, under DataKey in a ConfigMap or in a Secret of SecretType.
// Its drivers are not used: they can't be cancelled, and Helm 3's drop what Helm 4 has added.
const (
	DataKey    = "release"
	SecretType = "helm.sh/release.v1"
)

// Encode returns the record as it is stored.
func (r *Record) Encode() ([]byte, error) {
	text, err := r.asJSON()
	if err != nil {
		return nil, err
	}
	return pack(text, gzip.DefaultCompression)
}

func (r *Record) asJSON() ([]byte, error) {
	text, err := json.Marshal(r.Helm)
	if err != nil {
		return nil, fmt.Errorf("encoding the release record: %w", err)
	}
	return text, nil
}

// pack uses Helm's level of compression only if the given one is not enough. On CRDs, that takes four times as long as
// the default and saves 2%, but whatever Helm can store must fit.
func pack(text []byte, level int) ([]byte, error) {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, level) // The level is valid.
	// A buffer takes any write.
	_, _ = writer.Write(text)
	_ = writer.Close()
	switch size := base64.StdEncoding.EncodedLen(compressed.Len()); {
	case size <= corev1.MaxSecretSize:
		return base64.StdEncoding.AppendEncode(nil, compressed.Bytes()), nil
	case level != gzip.BestCompression:
		return pack(text, gzip.BestCompression)
	default:
		return nil, tooLarge(size)
	}
}

func tooLarge(size int) error {
	return fmt.Errorf("the release record would take %d KiB, and the limit is 1 MiB after gzip and base64: "+
		"it holds the templates, the values and the manifest, so make those smaller or split the chart", size>>10)
}

// Fit reports a record that the API server would refuse to store. It first tries to do without the chart's
// plain files, which no Helm command reads from a record.
func (r *Record) Fit() error {
	err := r.checkSize()
	if err == nil || len(r.Helm.Chart.Files) == 0 {
		return err
	}
	lean := *r.Helm.Chart
	lean.Files = nil
	r.Helm.Chart = &lean
	return r.checkSize()
}

// alwaysFits is a size of JSON that is within the limit in base64, even if gzip makes it a little longer.
const alwaysFits = corev1.MaxSecretSize * 2 / 3

func (r *Record) checkSize() error {
	text, err := r.asJSON()
	if err == nil && len(text) > alwaysFits {
		_, err = pack(text, gzip.BestSpeed)
	}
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
	record := &Record{Helm: &Content{}}
	if err := json.Unmarshal(data, record.Helm); err != nil {
		return nil, err
	}
	if record.Helm.Info == nil {
		return nil, errors.New("it has no status")
	}
	return record, nil
}
