// Package carried finds the CRDs that a chart doesn't render, but hands to a Job in a ConfigMap. It is pure.
package carried

import (
	"archive/tar"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

const (
	// MaxSize is the most bytes that are unpacked from one chart's ConfigMaps.
	MaxSize = 32 << 20
	// The API server takes no larger object.
	maxDocument = 3 << 20
	// Enough for base64 of a compressed archive of compressed files.
	maxDepth = 5
)

var errTooLarge = fmt.Errorf("unpacked, it is larger than the limit of %d MiB", MaxSize>>20)

// Found is what some ConfigMaps hold.
type Found struct {
	// CRDs each have the ID of their ConfigMap as their Source.
	CRDs []object.Object
	// Unread says which ConfigMaps are past a limit.
	Unread []error
}

// In looks into the ConfigMaps that the manifest's Jobs use, and those of the hooks that install or upgrade the release.
func In(manifest []object.Object, hooks []object.Hook) Found {
	all, users := slices.Clone(manifest), object.OfKind(manifest, object.Job)
	for _, hook := range hooks {
		if !slices.ContainsFunc(hook.Events, object.IsDeployEvent) {
			continue
		}
		all = append(all, hook.Object)
		if hook.Runs() {
			users = append(users, hook.Object)
		}
	}
	var found Found
	room := int64(MaxSize)
	for _, carrier := range object.Unique(object.OfKind(all, object.ConfigMap)) {
		if !slices.ContainsFunc(users, func(user object.Object) bool { return object.NeedsAny(user, []object.Key{carrier.Key()}) }) {
			continue
		}
		u := unpacker{source: carrier.Key().ID(), room: &room}
		if err := u.configMap(carrier); err != nil {
			found.Unread = append(found.Unread, fmt.Errorf("%s: %w", carrier.Key(), err))
		} else {
			found.CRDs = append(found.CRDs, u.crds...)
		}
	}
	found.CRDs = object.Unique(found.CRDs)
	return found
}

type unpacker struct {
	source string
	room   *int64
	crds   []object.Object
}

func (u *unpacker) configMap(o object.Object) error {
	for _, field := range []string{"data", "binaryData"} {
		entries := object.Field[map[string]any](o.Object, field)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if err := u.unpack([]byte(object.Field[string](entries, key)), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// unpack tells an encoding by whether the data decodes, since a key's name promises nothing. Its only error is a limit.
func (u *unpacker) unpack(data []byte, depth int) error {
	if len(data) == 0 || depth > maxDepth {
		return nil
	}
	if decoded, ok := fromBase64(data); ok {
		return u.unpack(decoded, depth+1)
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		return u.read(unzipped, depth+1)
	}
	if bytes.HasPrefix(data, []byte("BZh")) {
		return u.read(bzip2.NewReader(bytes.NewReader(data)), depth+1)
	}
	archive, isArchive := tar.NewReader(bytes.NewReader(data)), false
	for _, err := archive.Next(); err == nil; _, err = archive.Next() {
		if !isArchive {
			// Its files are paid for in its place.
			*u.room += int64(len(data))
		}
		isArchive = true
		if err := u.read(archive, depth+1); err != nil {
			return err
		}
	}
	if !isArchive {
		u.parse(data)
	}
	return nil
}

func (u *unpacker) read(from io.Reader, depth int) error {
	data, err := io.ReadAll(io.LimitReader(from, *u.room+1))
	if *u.room -= int64(len(data)); *u.room < 0 {
		return errTooLarge
	}
	// Padding after a gzip stream is no damage.
	if err != nil && !errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return u.unpack(data, depth)
}

// fromBase64 allows for the folding and indenting of a long line.
func fromBase64(data []byte) ([]byte, bool) {
	if bytes.ContainsAny(data[:min(len(data), 512)], ":{\x00") {
		return nil, false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(data)), ""))
	return decoded, err == nil
}

// parse takes one document at a time, and passes over what is no object: a ConfigMap may hold anything.
func (u *unpacker) parse(data []byte) {
	for _, d := range object.Split(u.source, string(data)) {
		if len(d.Text) > maxDocument || !strings.Contains(d.Text, object.CRD.Kind) {
			continue
		}
		objects, _ := object.Parse([]object.Document{d})
		for _, crd := range object.OfKind(objects, object.CRD) {
			if crd.GetName() != "" && object.DefinedKind(crd).Kind != "" {
				crd.SetNamespace("")
				u.crds = append(u.crds, crd)
			}
		}
	}
}
