package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/companion-go/companion/internal/files"
	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/texts"
)

// A File is config.json as it was written, comments included.
type File struct {
	Path string
	text []byte
	root hujson.Value
}

// An Entry is a setting as it stands in the file.
type Entry struct {
	Key, Text string
	Line      int
}

// Read reads the file at path. A missing one has no settings.
func Read(path string, l lang.Lang) (_ *File, err error) {
	file := &File{Path: path}
	if file.text, err = ReadText(file.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(bytes.TrimSpace(file.text)) == 0 {
		file.text = []byte("{\n}")
	}
	if err := file.count(file.text, l); err != nil {
		return nil, err
	}
	// A closing line comment needs its line break.
	file.root, err = hujson.Parse(append(file.text, '\n'))
	if err != nil {
		return nil, fmt.Errorf(texts.In(l, "%s is not valid JSON: %s"),
			file.Path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if file.root.Value.Kind() != '{' {
		return nil, fmt.Errorf(texts.In(l, "%s must hold one object, in braces"), file.Path)
	}
	return file, nil
}

// count keeps from the parser, which recurses, what no settings look like.
func (file *File) count(text []byte, l lang.Lang) error {
	if err := jsonfile.Count(text, maxValues); err != nil {
		return fmt.Errorf(texts.In(l, "%s is over a limit: %w"), file.Path, err)
	}
	return nil
}

func (file *File) object() *hujson.Object { return file.root.Value.(*hujson.Object) }

func memberName(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// Entries lists the file's settings. A null one has no text.
func (file *File) Entries() []Entry {
	var list []Entry
	line, counted := 1, 0
	var walk func(prefix string, object *hujson.Object)
	walk = func(prefix string, object *hujson.Object) {
		for _, m := range object.Members {
			if at := m.Name.StartOffset; at > counted {
				line, counted = line+bytes.Count(file.text[counted:at], []byte("\n")), at
			}
			e := Entry{Key: prefix + memberName(m), Line: line}
			if group, ok := m.Value.Value.(*hujson.Object); ok && !HoldsObject(e.Key) && len(e.Key) < maxKey {
				walk(e.Key+".", group)
				continue
			}
			switch value := m.Value.Value.(type) {
			case hujson.Literal:
				if value.Kind() != 'n' {
					e.Text = value.String()
				}
			default:
				plain := m.Value.Clone()
				plain.Minimize()
				e.Text = plain.String()
			}
			list = append(list, e)
		}
	}
	walk("", file.object())
	return list
}

// Write checks values against scratch, which it changes, and saves them. An empty value removes a setting.
func (file *File) Write(scratch Fields, values map[string]string, l lang.Lang) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		f, err := scratch.Find(key, l)
		if strings.TrimSpace(values[key]) == "" {
			if !replaceMember(file.object(), foldKey(key), nil) && err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		if err := f.Set(values[key], l); err != nil {
			return fmt.Errorf("%s: %w", f.Key, err)
		}
		text, err := json.Marshal(f.Get())
		if err != nil {
			return err
		}
		if HoldsObject(f.Key) {
			text = []byte(f.Value.String())
		}
		value, err := hujson.Parse(text)
		if err != nil {
			return err
		}
		if !replaceMember(file.object(), foldKey(f.Key), value.Value) {
			addMember(file.object(), f.Key, value.Value)
		}
	}
	if err := file.count(file.root.Pack(), l); err != nil {
		return err
	}
	file.root.Format()
	return WritePrivate(file.Path, append(bytes.TrimSpace(file.root.Pack()), '\n'))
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

const (
	maxSettingsFile = 1 << 20
	maxValues       = 50_000
	maxKey          = 200 // bytes; no group of settings has so long a name
)

// ReadText returns a small text file as UTF-8.
func ReadText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(plain.Reader(f), maxSettingsFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxSettingsFile:
		return nil, fmt.Errorf("%s is larger than the limit of 1 MiB", path)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not UTF-8; save it again as UTF-8", path)
	}
	return text, nil
}

// WritePrivate replaces a file in one step. A new file, or folder, is for its user only.
func WritePrivate(path string, data []byte) error {
	return files.Write(path, data)
}
