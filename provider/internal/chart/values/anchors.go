package values

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object/textfile"
)

// Anchored returns the path of each value that an alias repeats elsewhere, in a file that Parse has accepted.
func Anchored(file File) (paths [][]string) {
	text, _ := textfile.Decode(file.Data)
	if !bytes.Contains(text, []byte("&")) {
		return nil
	}
	anchors := map[*yaml.Node][]string{}
	var visit func(path []string, n *yaml.Node)
	visit = func(path []string, n *yaml.Node) {
		if n.Anchor != "" {
			anchors[n] = path
		}
		if n.Kind == yaml.AliasNode {
			paths = append(paths, anchors[n.Alias])
		}
		for i, inner := range n.Content {
			switch n.Kind {
			case yaml.MappingNode:
				visit(append(slices.Clip(path), n.Content[i-i%2].Value), inner)
			case yaml.SequenceNode:
				visit(append(slices.Clip(path), tree.Index(i)), inner)
			default:
				visit(path, inner)
			}
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return paths
		}
		visit(nil, &document)
	}
}
