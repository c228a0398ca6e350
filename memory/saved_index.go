package memory

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/files"
)

// A saved index is one file among the copies. Its name is a hash, under the owner's key, of the count of forgets,
// so the file of another store, or one from before a forget, is never opened.

const (
	indexFolder = "search"
	indexSuffix = ".index"
	indexBuffer = 256 << 10
)

// An indexSeal ends a saved index.
type indexSeal struct {
	At      Cursor
	Witness int64  // see [tx.witness]
	Sum     uint32 // of all before the seal
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (t *tx) indexName(forgets int64) string {
	return fmt.Sprintf("%016x", t.hash("saved index", strconv.FormatInt(forgets, 10)))
}

// witness stands for the owner's history up to a cursor. It differs in a store
// that was put back from an older file, and has since gone another way.
func (t *tx) witness(at Cursor) int64 {
	parts := []string{"witness", strconv.FormatBool(t.int(`SELECT seq FROM owners WHERE owner = ?`, t.owner) >= int64(at))}
	for _, query := range []string{`SELECT num, id, digest FROM messages`, `SELECT num, id, num FROM memories`} {
		t.query(query+` WHERE owner = ? AND num <= ? ORDER BY num DESC LIMIT 1`, []any{t.owner, int64(at)}, func(r backend.Row) {
			parts = append(parts, fmt.Sprint(r.Int(0), r.Text(1), r.Int(2)))
		})
	}
	return t.hash(parts...)
}

// indexState returns the path that the owner's saved index has now, and the witness of a cursor.
func (s *Store) indexState(ctx context.Context, owner string, at Cursor) (path string, witness int64, err error) {
	err = s.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		path, witness = filepath.Join(s.copies, indexFolder, t.indexName(t.forgets())+indexSuffix), t.witness(at)
		return nil
	})
	return path, witness, err
}

// Save keeps an index of owner's data in [Options.Copies], or does nothing if the store has no such folder. Write must first
// take in all of [Index.Changes], then write nothing of what is gone, and return its cursor. A forget deletes
// the file, and one that overtakes Save makes it give [ErrStale].
func (ix Index) Save(ctx context.Context, owner string, write func(io.Writer) (Cursor, error)) (err error) {
	defer func() { err = wrap("save the search index", err) }()
	s := ix.store
	if s.copies == "" {
		return nil
	}
	path, _, err := s.indexState(ctx, owner, 0)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The file exists before any data is read, so a forget either comes before the reading or finds the file.
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(s.fillIndex(ctx, owner, path, file, write), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(file.Name(), path); errors.Is(err, fs.ErrNotExist) {
		return ErrStale
	} else if err != nil {
		return err
	}
	// What is left was cut short by a crash, or is another process's copy of the same.
	_ = s.dropIndexFiles(func(paths []string) ([]string, error) { // or else the next save does
		return slices.DeleteFunc(paths, func(other string) bool { return !strings.HasPrefix(other, path+".") }), nil
	})
	return nil
}

func (s *Store) fillIndex(ctx context.Context, owner, path string, file io.Writer, write func(io.Writer) (Cursor, error)) (err error) {
	var seal indexSeal
	sum := crc32.New(castagnoli)
	buffer := bufio.NewWriterSize(io.MultiWriter(file, sum), indexBuffer)
	if seal.At, err = write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	now, witness, err := s.indexState(ctx, owner, seal.At)
	if err != nil {
		return err
	} else if now != path {
		return ErrStale
	}
	seal.Witness, seal.Sum = witness, sum.Sum32()
	return binary.Write(file, binary.LittleEndian, seal)
}

// Load gives read what [Index.Save] kept, and returns the cursor to go on from. It gives [ErrNotFound] if nothing is kept.
// The file's checksum is known only at the end, so what was read must not be used unless Load returns nil.
func (ix Index) Load(ctx context.Context, owner string, read func(*io.LimitedReader) error) (at Cursor, err error) {
	defer func() { err = wrap("load the search index", err) }()
	s := ix.store
	if s.copies == "" {
		return 0, ErrNotFound
	}
	path, _, err := s.indexState(ctx, owner, 0)
	if err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, ErrNotFound
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	var seal indexSeal
	size, err := file.Seek(-int64(binary.Size(seal)), io.SeekEnd)
	if err != nil {
		return 0, err
	}
	if err := binary.Read(file, binary.LittleEndian, &seal); err != nil {
		return 0, err
	}
	if _, witness, err := s.indexState(ctx, owner, seal.At); err != nil {
		return 0, err
	} else if witness != seal.Witness {
		return 0, errors.New("it was made from another history")
	}
	sum := crc32.New(castagnoli)
	body := &io.LimitedReader{R: bufio.NewReaderSize(io.TeeReader(io.NewSectionReader(file, 0, size), sum), indexBuffer), N: size}
	if err := read(body); err != nil {
		return 0, err
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return 0, err
	} else if sum.Sum32() != seal.Sum {
		return 0, errors.New("its checksum is wrong")
	}
	return seal.At, nil
}

// dropStaleIndexes deletes every saved index that a forget or a restore has outdated, whole or half written.
func (s *Store) dropStaleIndexes(ctx context.Context) error {
	return s.dropIndexFiles(func(paths []string) ([]string, error) {
		current := map[string]bool{}
		err := s.readAll(ctx, func(t *tx) error {
			t.query(`SELECT hash_key, forgets FROM owners`, nil, func(r backend.Row) {
				current[(&tx{key: r.Bytes(0)}).indexName(r.Int(1))] = true
			})
			return nil
		})
		return slices.DeleteFunc(paths, func(path string) bool {
			name, _, _ := strings.Cut(filepath.Base(path), ".")
			return current[name]
		}), err
	})
}

// dropIndexFiles deletes the files that choose picks. It looks again until it picks none, since a save renames its file.
func (s *Store) dropIndexFiles(choose func(paths []string) ([]string, error)) error {
	for s.copies != "" {
		folder := filepath.Join(s.copies, indexFolder)
		entries, err := os.ReadDir(folder)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		var paths []string
		for _, entry := range entries {
			if strings.Contains(entry.Name(), indexSuffix) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
		if len(paths) > 0 {
			paths, err = choose(paths)
		}
		if len(paths) == 0 || err != nil {
			return wrap("delete saved indexes", err)
		}
		for _, path := range paths {
			if err := files.Remove(path); err != nil {
				return wrap("delete a saved index", err)
			}
		}
	}
	return nil
}
