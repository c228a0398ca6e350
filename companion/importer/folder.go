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

const (
	// conversationArchives matches the archives inside the one that OpenAI's privacy portal sends.
	conversationArchives = "conversations*.zip"
	maxArchiveDepth      = 2
	maxUnpacked          = 8 << 30 // bytes of all inner archives, which are copied to temporary files
)

// A folder is a directory or an archive.
type folder struct {
	fs.FS
	title string
}

// A layout says how to read the file at a path of one program's folder. Files of an
// earlier stage, 0 to 2, are read first. It returns no reader for a file to leave out. Root is where that folder starts.
type layout func(root, name string) (read reader, persona string, stage int)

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
	layout, root := findLayout(names)
	for _, name := range names {
		if read, persona, stage := layout(root, name); read != nil {
			s.size += sizes[name]
			stages[stage] = append(stages[stage], source{title: filepath.Join(f.title, filepath.FromSlash(name)), read: read, persona: persona,
				raw: func() (io.ReadCloser, error) { return f.Open(name) }})
		}
	}
	before := len(s.list)
	s.list = slices.Concat(s.list, stages[0], stages[1], stages[2])
	inner := conversationArchives
	isInner := func(name string) bool { _, ok := endsIn(name, inner); return ok }
	if len(s.list) == before && !slices.ContainsFunc(names, isInner) {
		inner = "*.zip"
	}
	for _, name := range names {
		if isInner(name) && s.depth < maxArchiveDepth {
			if err := s.addArchive(f, name, sizes[name]); err != nil && !errors.Is(err, ErrNothing) {
				return err
			}
		}
	}
	if len(s.list) == before {
		return &LineError{File: f.title, Err: fmt.Errorf(
			"%w: it has no .json or .jsonl file. If the export is HTML or CSV, export again as JSON", ErrNothing)}
	}
	return nil
}

// addArchive adds a zip archive that lies in a folder or in another archive.
func (s *sources) addArchive(f folder, name string, size int64) error {
	title := filepath.Join(f.title, filepath.FromSlash(name))
	if s.unpacked += size; size < 0 || s.unpacked > maxUnpacked {
		return &LineError{File: title,
			Err: fmt.Errorf("inner archives are over the limit of %d GiB: unpack them first", maxUnpacked>>30)}
	}
	r, err := f.Open(name)
	if err != nil {
		return &LineError{File: title, Err: err}
	}
	defer r.Close()
	s.depth++
	defer func() { s.depth-- }()
	return s.addStream(title, r)
}

// findLayout recognises a program's folder by its files. It may lie below the top, as in an archive.
func findLayout(names []string) (_ layout, root string) {
	exports := []string{"conversations.json", "conversations-[0-9]*.json", // ChatGPT, DeepSeek and Claude
		"myactivity.json", "my activity.json", "我的活动记录.json", // Gemini
		"takeout/*/*gemini*/*.json", "messages/*[0-9]/messages.json"} // Gemini in any language, and Discord
	for _, known := range []struct {
		marks  []string
		layout layout
	}{
		{[]string{"characters/*.png", "characters/*.json", "characters/*.charx"}, tavernLayout},
		{[]string{"global-memory.jsonl", "assistants/asst_*.json"}, zhushouLayout},
		{append(exports, conversationArchives), only(append(exports, "result.json")...)},
		{dshLogs, only(dshLogs...)},
		{[]string{"result.json"}, telegramLayout},
	} {
		for _, name := range names {
			if root, ok := endsIn(name, known.marks...); ok {
				return known.layout, root
			}
		}
	}
	return only(jsonFiles...), ""
}

var jsonFiles = []string{"*.json", "*.jsonl", "*.ndjson", "*.jsonl.zst*"}

// telegramLayout leaves out the files that people sent each other.
func telegramLayout(root, name string) (reader, string, int) {
	if _, sent := endsIn(name, "files/*", "stickers/*"); sent {
		return nil, "", 0
	}
	return only(jsonFiles...)(root, name)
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
func only(patterns ...string) layout {
	return func(_, name string) (reader, string, int) {
		if _, ok := endsIn(name, patterns...); ok {
			return (*pass).readChats, "", 0
		}
		return nil, "", 0
	}
}

// stem returns a file's name without its folder and extension.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
