package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// watchedFiles notes what a build reads. Kustomize's errors quote whole objects, generators and lines, and a build that fails
// doesn't say which of them were meant for a Secret.
type watchedFiles struct {
	filesys.FileSystem
	paths    []string
	contents [][]byte
}

// ReadFile implements filesys.FileSystem.
func (w *watchedFiles) ReadFile(path string) ([]byte, error) {
	data, err := w.FileSystem.ReadFile(path)
	w.paths = append(w.paths, path)
	w.contents = append(w.contents, data)
	return data, err
}

func (w *watchedFiles) withoutData(failure error) error {
	var data []string
	for i, content := range w.contents {
		isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(w.paths[i]))
		data = append(data, dataIn(string(content), isKustomization)...)
	}
	return masked(failure, data, w.paths)
}

func (p Patch) withoutData(o object.Object, failure error) error {
	if o.Kind() != object.Secret {
		return failure
	}
	return masked(failure, append(dataUnder(p.Body, false), object.SecretData(o.Unstructured)...), nil)
}

// dataIn returns what a file may give a Secret. One that holds neither objects nor a patch counts whole, as a generator's source.
func dataIn(text string, isKustomization bool) []string {
	documents, err := object.ReadStream([]byte(text))
	if err != nil || !isKustomization && slices.ContainsFunc(documents, isRaw) {
		return []string{text}
	}
	return dataUnder(documents, false)
}

func isRaw(document any) bool {
	switch v := document.(type) {
	case map[string]any:
		return v["kind"] == nil && v["op"] == nil
	case []any:
		return slices.ContainsFunc(v, isRaw)
	}
	return true
}

// dataUnder returns the scalars at the places where an object, a generator or a patch has data.
func dataUnder(value any, isData bool) (data []string) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if key == "patch" || key == "patchesStrategicMerge" {
				data = append(data, dataInPatches(item)...)
			}
			holdsData := key == "data" || key == "stringData" || key == "literals" || key == "value" && v["op"] != nil
			data = append(data, dataUnder(item, isData || holdsData)...)
		}
	case []any:
		for _, item := range v {
			data = append(data, dataUnder(item, isData)...)
		}
	case nil, bool:
	default:
		if isData {
			return []string{fmt.Sprint(v)}
		}
	}
	return data
}

// dataInPatches searches the patches that a kustomization has as texts.
func dataInPatches(value any) (data []string) {
	for _, text := range dataUnder(value, true) {
		data = append(data, dataIn(text, false)...)
	}
	return data
}

// byteList is how Kustomize prints a line that is not UTF-8.
var byteList = regexp.MustCompile(`\[\d+( \d+)+\]`)

// masked hides the data, and each of its words that is not part of a path.
func masked(failure error, data, paths []string) error {
	const shortestWord = 4
	var secrets redact.Set
	secrets.AddData(data...)
	secrets.AddNames(paths...)
	public := redact.Words(strings.Join(paths, " "))
	secrets.AddWords(slices.DeleteFunc(redact.Words(strings.Join(data, " ")), func(word string) bool {
		return len(word) < shortestWord || slices.Contains(public, word)
	})...)
	return errors.New(byteList.ReplaceAllLiteralString(secrets.Clean(failure.Error()), redact.Mask))
}
