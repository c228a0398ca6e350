package app

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A configFile is config.json as it was written, comments included.
type configFile struct {
	path string
	text []byte
	root hujson.Value
}

// An entry is a setting as it stands in the file.
type entry struct {
	key, text string
	line      int
}

func readConfigFile(env Env) (*configFile, error) {
	dir, err := env.Dir()
	if err != nil {
		return nil, err
	}
	file := &configFile{path: filepath.Join(dir, configName)}
	if file.text, err = readText(file.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(bytes.TrimSpace(file.text)) == 0 {
		file.text = []byte("{\n}")
	}
	// A closing line comment needs its line break.
	file.root, err = hujson.Parse(append(file.text, '\n'))
	if err != nil {
		return nil, fmt.Errorf(env.Pick("%s is not valid JSON: %s", "%s 不是有效的 JSON：%s"),
			file.path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if file.root.Value.Kind() != '{' {
		return nil, fmt.Errorf(env.Pick("%s must hold one object, in braces", "%s 的内容必须是一个用花括号括起来的对象"), file.path)
	}
	return file, nil
}

func (file *configFile) object() *hujson.Object { return file.root.Value.(*hujson.Object) }

func memberName(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// entries lists the file's settings. A null one has no text.
func (file *configFile) entries() []entry {
	var list []entry
	line, counted := 1, 0
	var walk func(prefix string, object *hujson.Object)
	walk = func(prefix string, object *hujson.Object) {
		for _, m := range object.Members {
			if at := m.Name.StartOffset; at > counted {
				line, counted = line+bytes.Count(file.text[counted:at], []byte("\n")), at
			}
			e := entry{key: prefix + memberName(m), line: line}
			if group, ok := m.Value.Value.(*hujson.Object); ok && !holdsObject(e.key) {
				walk(e.key+".", group)
				continue
			}
			switch value := m.Value.Value.(type) {
			case hujson.Literal:
				if value.Kind() != 'n' {
					e.text = value.String()
				}
			default:
				plain := m.Value.Clone()
				plain.Minimize()
				e.text = plain.String()
			}
			list = append(list, e)
		}
	}
	walk("", file.object())
	return list
}

// Set writes settings to config.json, by key. An empty value removes a setting, an
// unknown one too. Comments in the file are kept. If one value is bad, none is written.
func Set(env Env, values map[string]string) error {
	file, err := readConfigFile(env)
	if err != nil {
		return err
	}
	scratch := defaults()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		f, err := scratch.field(key, env.lang())
		if strings.TrimSpace(values[key]) == "" {
			if !replaceMember(file.object(), foldKey(key), nil) && err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		if err := f.set(values[key], env.lang()); err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
		text, err := json.Marshal(f.get())
		if err != nil {
			return err
		}
		if holdsObject(f.key) {
			text = []byte(f.value.String())
		}
		value, err := hujson.Parse(text)
		if err != nil {
			return err
		}
		if !replaceMember(file.object(), foldKey(f.key), value.Value) {
			addMember(file.object(), f.key, value.Value)
		}
	}
	file.root.Format()
	return writePrivate(file.path, append(bytes.TrimSpace(file.root.Pack()), '\n'))
}

// replaceMember gives the setting with the folded key another value, wherever it stands;
// nil removes it. It reports whether there was one.
func replaceMember(object *hujson.Object, key string, instead hujson.ValueTrimmed) (found bool) {
	kept := object.Members[:0]
	for _, m := range object.Members {
		name := foldKey(memberName(m))
		inner, isObject := m.Value.Value.(*hujson.Object)
		if rest, ok := strings.CutPrefix(key, name+"."); ok && isObject {
			found = replaceMember(inner, rest, instead) || found
		}
		if name == key {
			found, m.Value.Value = true, instead
		}
		if m.Value.Value != nil {
			kept = append(kept, m)
		}
	}
	object.Members = kept
	return found
}

func addMember(object *hujson.Object, key string, value hujson.ValueTrimmed) {
	name, rest, nested := strings.Cut(key, ".")
	if nested {
		for _, m := range object.Members {
			if inner, ok := m.Value.Value.(*hujson.Object); ok && foldKey(memberName(m)) == foldKey(name) {
				addMember(inner, rest, value)
				return
			}
		}
		inner := &hujson.Object{}
		addMember(inner, rest, value)
		value = inner
	}
	// A comment before the closing brace belongs to the member that was last.
	before := append(slices.Clone(bytes.TrimRight(object.AfterExtra, " \t\r\n")), '\n')
	object.AfterExtra = hujson.Extra("\n")
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: before, Value: hujson.String(name)},
		Value: hujson.Value{Value: value},
	})
}
