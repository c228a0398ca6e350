package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A folder is a directory or an archive.
type folder struct {
	fs.FS
	title string
}

// A layout says how to read the file at a path of one program's folder. Files of an
// earlier stage, 0 to 2, are read first. It returns no reader for a file to leave out.
type layout func(name string) (read reader, persona string, stage int)

// addFolder adds what the program that made a folder keeps history in. Of an unknown folder, it adds every JSON file.
func (s *sources) addFolder(f folder) error {
	var names []string
	sizes := map[string]int64{}
	err := fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if base := entry.Name(); name != "." && (base[0] == '.' || base == "__MACOSX" || base == "node_modules") {
			if entry.IsDir() {
				return fs.SkipDir
			}
		} else if info, err := fs.Stat(f, name); err == nil && info.Mode().IsRegular() {
			names, sizes[name] = append(names, name), info.Size()
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", f.title, err)
	}

	var stages [3][]source
	layout := findLayout(names)
	for _, name := range names {
		if read, persona, stage := layout(name); read != nil {
			s.size += sizes[name]
			stages[stage] = append(stages[stage], source{title: filepath.Join(f.title, filepath.FromSlash(name)), read: read, persona: persona,
				raw: func() (io.ReadCloser, error) { return f.Open(name) }})
		}
	}
	found := slices.Concat(stages[:]...)
	if len(found) == 0 {
		return &LineError{File: f.title, Err: errors.New("it holds no chat history: no .json, .jsonl or .jsonl.zstd file")}
	}
	s.list = append(s.list, found...)
	return nil
}

// findLayout recognises a program's folder by its files. It may lie below the top, as in an archive.
func findLayout(names []string) layout {
	for _, known := range []struct {
		marks  []string
		layout func(root string) layout
	}{
		{[]string{"characters/*.png", "characters/*.json", "characters/*.charx"}, tavernLayout},
		{[]string{"global-memory.jsonl", "assistants/asst_*.json"}, zhushouLayout},
		{[]string{"conversations.json", "conversations-[0-9]*.json"}, only("conversations.json", "conversations-[0-9]*.json")},
		{dshLogs, only(dshLogs...)},
	} {
		for _, name := range names {
			if root, ok := endsIn(name, known.marks...); ok {
				return known.layout(root)
			}
		}
	}
	return only("*.json", "*.jsonl", "*.ndjson", "*.jsonl.zst*")("")
}

// endsIn reports whether the last parts of name match a pattern, in any letter case, and returns what is before them.
func endsIn(name string, patterns ...string) (root string, ok bool) {
	parts := strings.SplitAfter(name, "/")
	for _, pattern := range patterns {
		cut := max(len(parts)-1-strings.Count(pattern, "/"), 0)
		if ok, _ := path.Match(pattern, strings.ToLower(strings.Join(parts[cut:], ""))); ok {
			return strings.Join(parts[:cut], ""), true
		}
	}
	return "", false
}

// isAt reports whether name is root followed by a match of a pattern.
func isAt(root, name string, patterns ...string) bool {
	before, ok := endsIn(name, patterns...)
	return ok && before == root
}

// only is the layout of a folder whose chats match a pattern, at any depth.
func only(patterns ...string) func(string) layout {
	return func(string) layout {
		return func(name string) (reader, string, int) {
			if _, ok := endsIn(name, patterns...); ok {
				return (*pass).readChats, "", 0
			}
			return nil, "", 0
		}
	}
}

// stem returns a file's name without its folder and extension.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
