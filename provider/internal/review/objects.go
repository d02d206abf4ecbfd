package review

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/helmchain/pulumi-helmchain/provider/internal/log/redact"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
	"github.com/helmchain/pulumi-helmchain/provider/internal/review/diff"
)

// YAML writes objects for tools that check manifests. So that each still fits its schema, a masked text stays a text,
// in base64 where it must be, and a masked number is left out.
func (m Masks) YAML(objects []object.Object) ([]byte, error) {
	var text bytes.Buffer
	for _, o := range objects {
		document, err := yaml.Marshal(m.masked(o))
		if err != nil {
			return nil, fmt.Errorf("writing %s: %w", m.ref(o.Key()), err)
		}
		fmt.Fprintf(&text, "---\n# Source: %s\n%s", textfile.OneLine(m.text(o.Source)), document)
	}
	return text.Bytes(), nil
}

func (m Masks) masked(o object.Object) map[string]any {
	key := o.Key()
	marked := diff.MapScalars(object.AsStored(o).Object, func(path string, value any) any {
		mark := m.markOf(key, path)
		_, isText := value.(string)
		_, isFlag := value.(bool)
		switch isIdentity := path == "apiVersion" || path == "kind" || path == "metadata.name" || path == "metadata.namespace"; {
		case m.isSecret(key, path) && !isIdentity:
			mark = diff.Secret
		case mark == "" || isIdentity:
			return value
		}
		switch {
		case isFlag:
			return value
		case !isText:
			return nil
		case isBase64(key, path):
			return base64.StdEncoding.EncodeToString([]byte(mark))
		}
		return string(mark)
	})
	clean, _ := dropMarked(m.value(marked)).(map[string]any)
	// The data of a Secret may well be an object's name too, and is no secret there.
	clean["apiVersion"] = m.text(o.GetAPIVersion())
	clean["kind"] = m.text(o.GetKind())
	if metadata := object.Field[map[string]any](clean, "metadata"); metadata != nil {
		for field, name := range map[string]string{"name": key.Name, "namespace": key.Namespace} {
			if name != "" {
				metadata[field] = m.text(name)
			}
		}
	}
	return clean
}

func isBase64(key object.Key, path string) bool {
	return key.GroupKind == object.Secret && strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "binaryData.") || strings.HasSuffix(path, ".caBundle")
}

// dropMarked takes out the numbers that were found to be secret.
func dropMarked(value any) any {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, item any) bool { return diff.HasMark(item, diff.Secret) })
		for _, item := range v {
			dropMarked(item)
		}
	case []any:
		for i, item := range v {
			dropMarked(item)
			if diff.HasMark(item, diff.Secret) {
				v[i] = nil
			}
		}
	}
	return value
}

// ForPolicies returns an object for a policy pack, which may see secrets. It is the same on every render: generated fields
// are left out. So are a CRD's schemas, for their size. Each unknown field is the given value.
func (m Masks) ForPolicies(o object.Object, unknown any) map[string]any {
	key := o.Key()
	content := object.AsStored(o).Object
	if key.GroupKind == object.CRD {
		content = o.WithoutSchemas().Object
	}
	return diff.MapScalars(content, func(path string, value any) any {
		switch {
		case key.GroupKind == object.Secret && strings.HasPrefix(path, "data."):
			return base64.StdEncoding.EncodeToString([]byte(redact.Mask))
		case m.Generated.Has(key, path) && (!m.Generated.Whole(key) || path == "metadata.name"):
			return nil
		case m.Unknown.Has(key, path):
			return unknown
		}
		return value
	})
}
