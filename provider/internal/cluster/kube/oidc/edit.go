package oidc

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/tools/clientcmd"
)

// withTokens returns a kubeconfig in which each user that had a refresh token has fresh tokens. Only those change, unless
// the text is written in a way that doesn't allow it. It is then written anew, as kubectl always does.
func withTokens(text []byte, spent string, fresh tokens) ([]byte, error) {
	want, err := parse(text)
	if err != nil {
		return nil, errors.New("the kubeconfig is no longer readable")
	}
	found := false
	for _, user := range want.AuthInfos {
		if provider := user.AuthProvider; provider != nil && provider.Config[refreshTokenKey] == spent {
			provider.Config[idTokenKey] = fresh.ID
			provider.Config[refreshTokenKey] = fresh.Refresh
			found = true
		}
	}
	if !found {
		return nil, errors.New("the kubeconfig no longer has the refresh token")
	}
	edited := editTokens(text, spent, fresh)
	if got, err := parse(edited); err == nil && reflect.DeepEqual(got, want) {
		return edited, nil
	}
	return clientcmd.Write(*want)
}

// editTokens is a best effort, whose result is checked.
func editTokens(text []byte, spent string, fresh tokens) []byte {
	var root yaml.Node
	if yaml.Unmarshal(text, &root) != nil {
		return nil
	}
	lines := strings.SplitAfter(string(text), "\n")
	// Going backwards, an edit moves nothing that is still to be edited.
	edit := func(at *yaml.Node, change func(before, rest string) string) {
		if at.Line > len(lines) {
			return
		}
		if line := []rune(lines[at.Line-1]); at.Column <= len(line) {
			before := string(line[:at.Column-1])
			lines[at.Line-1] = before + change(before, string(line[at.Column-1:]))
		}
	}
	replace := func(value *yaml.Node, with string) {
		edit(value, func(_, rest string) string {
			if value.Value == "" && value.Style != 0 {
				return rest[:1] + with + rest[1:]
			}
			return strings.Replace(rest, value.Value, with, 1)
		})
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	eachEntryBackwards(&root, func(mapping, key, value *yaml.Node) {
		if refresh := entry(mapping, refreshTokenKey); refresh == nil || refresh.Value != spent {
			return
		}
		switch key.Value {
		case idTokenKey:
			replace(value, fresh.ID)
		case refreshTokenKey:
			replace(value, fresh.Refresh)
			if entry(mapping, idTokenKey) != nil {
				return
			}
			edit(key, func(indent, rest string) string {
				if mapping.Style == yaml.FlowStyle {
					return fmt.Sprintf("%q: %q, %s", idTokenKey, fresh.ID, rest)
				}
				return idTokenKey + ": " + fresh.ID + newline + indent + rest
			})
		}
	})
	return []byte(strings.Join(lines, ""))
}

func entry(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func eachEntryBackwards(node *yaml.Node, visit func(mapping, key, value *yaml.Node)) {
	for i := len(node.Content) - 1; i >= 0; i-- {
		eachEntryBackwards(node.Content[i], visit)
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			visit(node, node.Content[i], node.Content[i+1])
		}
	}
}
