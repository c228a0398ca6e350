// Package yamledit changes single keys of a YAML file and keeps its comments and layout.
package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/companion-go/companion/internal/plain"
)

// A Path leads to a value. A step is a key or, in a list, the "id" of a row.
type Path []string

// Get returns the value at path, as encoding/json would decode it, or nil.
func Get(text []byte, path ...string) (any, error) {
	root, err := decode(text)
	for _, step := range path {
		root = child(root, step)
	}
	return root, err
}

func clean(text []byte) (string, error) {
	text, err := plain.Decode(text)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

func decode(text []byte) (value any, err error) {
	source, err := clean(text)
	if err == nil {
		err = yaml.Unmarshal([]byte(source), &value)
	}
	if err != nil {
		return nil, errors.New(yaml.FormatError(err, false, false)) // without the source, which may hold keys
	}
	return untyped(value)
}

func untyped(value any) (same any, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &same)
	return same, err
}

func child(parent any, step string) any {
	switch parent := parent.(type) {
	case map[string]any:
		return parent[step]
	case []any:
		if i := slices.IndexFunc(parent, func(row any) bool { return child(row, "id") == step }); i >= 0 {
			return parent[i]
		}
	}
	return nil
}

// Set returns text with value at path, which it makes if need be. A nil value removes the key.
// Rows on the way must exist.
func Set(text []byte, path Path, value any) ([]byte, error) {
	want, err := decode(text)
	if err != nil {
		return nil, err
	}
	if value, err = untyped(value); err != nil {
		return nil, err
	}
	if now, _ := Get(text, path...); reflect.DeepEqual(now, value) {
		return text, nil
	}
	return edit(text, with(want, path, value), func(source string, root ast.Node) (string, error) {
		if isEmpty(root) {
			added, err := yaml.Marshal(with(nil, path, value))
			return strings.TrimSuffix(strings.TrimSpace(source), "{}") + "\n" + string(added), err
		}
		return "", set(root, path, value)
	})
}

// PutRow returns text, which is a list, with row at its end in place of those that match.
// If the list has that very row, it stays as it is.
func PutRow(text []byte, row any, match func(row any) bool) ([]byte, error) {
	before, err := decode(text)
	if err == nil {
		row, err = untyped(row)
	}
	rows, _ := before.([]any)
	if err != nil || slices.ContainsFunc(rows, func(old any) bool { return reflect.DeepEqual(old, row) }) {
		return text, err
	}
	if text, err = RemoveRows(text, match); err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, match)
	return edit(text, append(rows, row), func(source string, root ast.Node) (string, error) {
		if list, ok := root.(*ast.SequenceNode); ok && list.IsFlowStyle && len(rows) > 0 {
			node, err := parse(row, true)
			list.Values = append(list.Values, node)
			return "", err
		}
		added, err := yaml.MarshalWithOptions([]any{row}, yaml.UseLiteralStyleIfMultiline(true))
		if len(rows) == 0 {
			source = strings.Replace("\n"+source, "\n[]", "", 1)
		}
		return strings.TrimSpace(source) + "\n" + string(added), err
	})
}

// RemoveRows returns text, which is a list, without the rows that match.
func RemoveRows(text []byte, match func(row any) bool) ([]byte, error) {
	before, err := decode(text)
	rows, _ := before.([]any)
	if err != nil || !slices.ContainsFunc(rows, match) {
		return text, err
	}
	return edit(text, slices.DeleteFunc(slices.Clone(rows), match), func(_ string, root ast.Node) (string, error) {
		list, ok := root.(*ast.SequenceNode)
		for i := len(rows) - 1; ok && i >= 0; i-- {
			if match(rows[i]) {
				list.Values = slices.Delete(list.Values, i, i+1)
				if i < len(list.ValueHeadComments) {
					list.ValueHeadComments = slices.Delete(list.ValueHeadComments, i, i+1)
				}
			}
		}
		return "", nil
	})
}

// edit lets change return new text or alter the tree, and makes sure that the result means want.
func edit(text []byte, want any, change func(source string, root ast.Node) (string, error)) ([]byte, error) {
	source, err := clean(text)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes([]byte(source), parser.ParseComments)
	if err != nil {
		return nil, errors.New(yaml.FormatError(err, false, false))
	}
	var root ast.Node
	if n := len(file.Docs); n > 0 {
		root = file.Docs[n-1].Body
	}
	if source, err = change(source, root); err != nil {
		return nil, err
	}
	if source == "" {
		source = file.String()
	}
	source = strings.TrimLeft(strings.TrimRight(source, "\n"), "\n") + "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		source = strings.ReplaceAll(source, "\n", "\r\n")
	}
	if got, err := decode([]byte(source)); err != nil || !reflect.DeepEqual(got, want) {
		return nil, errors.New("its layout cannot be edited safely; write it as plain indented YAML, without anchors")
	}
	return []byte(source), nil
}

// with returns the decoded tree with value at path.
func with(tree any, path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if _, isList := tree.([]any); isList {
		with(child(tree, path[0]), path[1:], value)
		return tree
	}
	fields, ok := tree.(map[string]any)
	if !ok {
		fields = map[string]any{}
	}
	if fields[path[0]] = with(fields[path[0]], path[1:], value); fields[path[0]] == nil {
		delete(fields, path[0])
	}
	return fields
}

func isEmpty(node ast.Node) bool {
	mapping, ok := node.(*ast.MappingNode)
	return node == nil || node.Type() == ast.NullType || node.Type() == ast.CommentType || ok && len(mapping.Values) == 0
}

func parse(value any, flow bool) (ast.Node, error) {
	text, err := yaml.MarshalWithOptions(value, yaml.Flow(flow), yaml.IndentSequence(true))
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		return nil, err
	}
	return file.Docs[0].Body, nil
}

func keyIndex(mapping *ast.MappingNode, key string) int {
	return slices.IndexFunc(mapping.Values, func(v *ast.MappingValueNode) bool { return v.Key.GetToken().Value == key })
}

func set(node ast.Node, path Path, value any) error {
	if list, ok := node.(*ast.SequenceNode); ok {
		for _, row := range list.Values {
			if row, ok := row.(*ast.MappingNode); ok {
				if i := keyIndex(row, "id"); i >= 0 && row.Values[i].Value.GetToken().Value == path[0] {
					return set(row, path[1:], value)
				}
			}
		}
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return fmt.Errorf("there is no place for the key %s", path[0])
	}
	i := keyIndex(mapping, path[0])
	switch {
	case i >= 0 && len(path) > 1 && !isEmpty(mapping.Values[i].Value):
		return set(mapping.Values[i].Value, path[1:], value)
	case value == nil:
		mapping.Values = slices.Delete(mapping.Values, i, i+1)
		mapping.IsFlowStyle = mapping.IsFlowStyle || len(mapping.Values) == 0
		return nil
	}
	fresh, err := parse(with(nil, path, value), mapping.IsFlowStyle)
	if err != nil {
		return err
	}
	entry := fresh.(*ast.MappingNode).Values[0]
	entry.AddColumn(mapping.Values[0].Key.GetToken().Position.Column - entry.Key.GetToken().Position.Column)
	if i < 0 {
		mapping.Values = append(mapping.Values, entry)
		return nil
	}
	entry.Comment, entry.FootComment = mapping.Values[i].Comment, mapping.Values[i].FootComment
	mapping.Values[i] = entry
	return nil
}
