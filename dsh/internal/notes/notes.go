// Package notes reads the Markdown files that a workspace keeps in its folder "memories".
package notes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/companion-go/companion/internal/plain"
)

// The places of the notes, below the workspace.
const (
	Dir        = "memories"
	CardPath   = Dir + "/.meta/pet-memory-card.md"
	CanaryPath = Dir + "/.meta/identity-canary.md"
)

const (
	maxFile  = 1 << 20
	maxFiles = 10_000
)

// A Folder is a workspace's notes. No link leads it out of the workspace.
type Folder struct{ root *os.Root }

// Open opens the notes of the workspace in dir. If it has none, the error matches [fs.ErrNotExist].
func Open(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	if _, err := root.Stat(Dir); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Folder{root}, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// A note is one Markdown file.
type note struct {
	path string    // below the workspace, with forward slashes
	time time.Time // the date in its name, else when it was last changed
}

var dated = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// list returns the notes by path, without hidden files and folders.
func (f *Folder) list(zone *time.Location) (all []note, err error) {
	err = fs.WalkDir(f.root.FS(), Dir, func(name string, d fs.DirEntry, err error) error {
		switch hidden := strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden, !strings.EqualFold(path.Ext(name), ".md"):
			return nil
		case len(all) == maxFiles:
			return fmt.Errorf("%s has more than the limit of %d Markdown files", Dir, maxFiles)
		}
		if info, err := f.root.Stat(name); err == nil && info.Mode().IsRegular() {
			n := note{name, info.ModTime().In(zone)}
			if day, err := time.ParseInLocation(time.DateOnly, dated.FindString(d.Name()), zone); err == nil {
				n.time = day
			}
			all = append(all, n)
		}
		return nil
	})
	return all, err
}

var frontMatter = regexp.MustCompile(`\A---\n(?:[\w-]+:.*\n(?:[ \t-].*\n|\n)*?)+?---(?:\n|\z)`)

// read returns a note's text without its front matter.
func (f *Folder) read(name string) (string, error) {
	file, err := f.root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(plain.Reader(file), maxFile+1))
	if err == nil && len(data) > maxFile {
		err = errors.New("larger than the limit of 1 MiB")
	}
	if err == nil && !utf8.Valid(data) { // as Chinese Windows saves "ANSI"
		data, err = simplifiedchinese.GB18030.NewDecoder().Bytes(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return strings.TrimSpace(frontMatter.ReplaceAllString(text, "")), nil
}

var (
	marked   = regexp.MustCompile("`([^`\n]+)`|\\*\\*([^*\n]*[^*\n:：])\\*\\*|「([^」\n]+)」|“([^”\n]+)”")
	labelled = regexp.MustCompile(`(?im)(?:pass ?phrase|password|canary|暗号|口令)[^:：\n]*[:：][* \t]*(.+)$`)
)

// PassPhrase returns the phrase in the canary file: what follows a label such as "pass phrase:",
// else the first words in backticks, bold or quotation marks, else the first line that is no heading.
func (f *Folder) PassPhrase() (string, error) {
	text, err := f.read(CanaryPath)
	if err != nil {
		return "", err
	}
	if m := labelled.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if m := marked.FindStringSubmatch(text); m != nil {
		text = strings.Join(m[1:], "")
	}
	for line := range strings.Lines(text) {
		if phrase := strings.Trim(line, " \t\n*>\".。"); phrase != "" && phrase[0] != '#' {
			return phrase, nil
		}
	}
	return "", fmt.Errorf("%s holds no pass phrase", CanaryPath)
}
