package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

// A reader checks or stores what is in a source.
type reader func(*pass, context.Context, source) error

// A source is one file to read.
type source struct {
	title   string // what the user knows it by
	raw     func() (io.ReadCloser, error)
	read    reader
	persona string // the name by which its folder ties it to a persona, if any
	named   bool   // by the user, and not found in a folder
}

// sources are the files of an import, in the order of reading.
type sources struct {
	list     []source
	size     int64
	cleanup  []func() error
	depth    int   // of the archives being opened, one inside the other
	unpacked int64 // bytes of the inner ones
}

func (s *sources) close() {
	for _, clean := range slices.Backward(s.cleanup) {
		_ = clean() // all were only read
	}
}

// add adds a file, or the files of a folder or an archive.
func (s *sources) add(name string, stdin io.Reader) error {
	if name == "-" && stdin != nil {
		return s.addStream("standard input", stdin)
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return err
	case info.IsDir():
		return s.addFolder(folder{os.DirFS(name), name})
	case !info.Mode().IsRegular():
		return s.addStream(name, f)
	default:
		return s.addFile(name, name, info.Size())
	}
}

// addStream copies what can be read only once to a private temporary file.
func (s *sources) addStream(title string, r io.Reader) error {
	f, err := os.CreateTemp("", "companion-import-*")
	if err != nil {
		return err
	}
	s.cleanup = append(s.cleanup, func() error { return os.Remove(f.Name()) })
	size, err := io.Copy(f, r)
	if err = errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	return s.addFile(title, f.Name(), size)
}

func (s *sources) addFile(title, name string, size int64) error {
	archive, err := zip.OpenReader(name)
	if err == nil {
		s.cleanup = append(s.cleanup, archive.Close)
		for _, f := range archive.File {
			if !utf8.ValidString(f.Name) { // Windows writes names in its own code page, which fs.FS cannot open
				f.Name = strings.NewReplacer("%2F", "/", "%20", " ").Replace(url.PathEscape(f.Name))
			}
		}
		return s.addFolder(folder{archive, title})
	}
	if strings.EqualFold(filepath.Ext(title), ".zip") {
		return &LineError{File: title, Err: fmt.Errorf("the archive is damaged or incomplete: %w", err)}
	}
	s.size += size
	s.list = append(s.list, source{title: title, named: true, read: (*pass).readChats,
		raw: func() (io.ReadCloser, error) { return os.Open(name) }})
	return nil
}

var zstdMagic = []byte{0x28, 0xB5, 0x2F, 0xFD}

// open returns the source's content, uncompressed. The bytes of the file are also written to count.
func (s source) open(count io.Writer) (io.ReadCloser, error) {
	f, err := s.raw()
	if err != nil {
		return nil, err
	}
	r := bufio.NewReaderSize(io.TeeReader(f, count), 64<<10)
	if magic, _ := r.Peek(len(zstdMagic)); !bytes.Equal(magic, zstdMagic) {
		return readCloser{r, f.Close}, nil
	}
	unpacked, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return readCloser{unpacked, func() error { unpacked.Close(); return f.Close() }}, nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }
