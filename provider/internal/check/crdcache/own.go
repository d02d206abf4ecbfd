package crdcache

import (
	"bytes"
	"slices"
	"strings"

	"github.com/helmchain/pulumi-helmchain/provider/internal/chart/draft"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// ownSchemas returns the schemas that stand letter for letter in the chart's files. Any other may hold a value, a lookup or
// a post-renderer's edit, and its digest would let someone test a guess at that.
func ownSchemas(d *draft.Draft) (schemas []map[string]any) {
	if d.Input.Chart.Literal {
		// Its files are the user's inputs.
		return nil
	}
	for _, crd := range slices.Concat(object.OfKind(d.Folder.Objects, object.CRD), copiedCRDs(d)) {
		for _, version := range object.Items(crd.Object, "spec", "versions") {
			schemas = append(schemas, validate.SchemaOf(version))
		}
	}
	return schemas
}

// copiedCRDs returns the rendered CRDs whose schemas the templates have only copied.
func copiedCRDs(d *draft.Draft) (crds []object.Object) {
	rendered := map[string][]object.Object{}
	for _, crd := range object.OfKind(d.Record.All(), object.CRD) {
		rendered[crd.GetName()] = append(rendered[crd.GetName()], crd)
	}
	if len(rendered) == 0 {
		return nil
	}
	documents := object.Split("", d.Record.Helm.Manifest)
	for _, hook := range d.Record.Helm.Hooks {
		documents = append(documents, object.Document{Text: hook.Manifest})
	}
	inChart := schemaTexts(d.Input.Chart.Texts())
	for _, document := range documents {
		// Of two CRDs with one name, the document may be either's. And a secret may choose among the chart's texts.
		if named := rendered[copiedName(document.Text, inChart)]; len(named) == 1 && !d.Masked.Has(named[0].Key(), "spec.versions") {
			crds = append(crds, named[0])
		}
	}
	return crds
}

// schemaTexts collects what cutSchemas finds in files.
func schemaTexts(files [][]byte) map[string]bool {
	found := map[string]bool{}
	for _, file := range files {
		if bytes.Contains(file, []byte(schemaStart)) {
			_, texts := cutSchemas(string(file))
			for _, text := range texts {
				found[text] = true
			}
		}
	}
	return found
}

// copiedName returns the name of the CRD in a document if each of its schemas is one of some texts, and otherwise "".
func copiedName(document string, texts map[string]bool) string {
	rest, schemas := cutSchemas(document)
	if len(schemas) == 0 || slices.ContainsFunc(schemas, func(text string) bool { return !texts[text] }) {
		return ""
	}
	if strings.Contains(rest, "&") {
		// An alias in a schema may stand for an anchor outside it.
		return ""
	}
	// The cuts went by indentation alone, so it is for the parser to confirm that they took each schema whole.
	objects, err := object.Parse([]object.Document{{Text: rest}})
	if err != nil || len(objects) != 1 || objects[0].Kind() != object.CRD {
		return ""
	}
	for _, version := range object.Items(objects[0].Object, "spec", "versions") {
		if object.Field[string](version, "schema", "openAPIV3Schema") != cutMark {
			return ""
		}
	}
	return objects[0].GetName()
}

const (
	schemaStart = "openAPIV3Schema:\n"
	cutMark     = "cut"
)

// cutSchemas takes out the lines that are indented under each schemaStart, and leaves cutMark in their place.
func cutSchemas(text string) (rest string, schemas []string) {
	var kept strings.Builder
	for {
		before, after, found := strings.Cut(text, schemaStart)
		kept.WriteString(before)
		if !found {
			return kept.String(), schemas
		}
		kept.WriteString("openAPIV3Schema: " + cutMark + "\n")
		deeper := strings.Repeat(" ", len(before)-strings.LastIndexByte(before, '\n'))
		end := 0
		for line := range strings.Lines(after) {
			if !strings.HasPrefix(line, deeper) && strings.TrimSpace(line) != "" {
				break
			}
			end += len(line)
		}
		schemas = append(schemas, strings.TrimSpace(after[:end]))
		text = after[end:]
	}
}
