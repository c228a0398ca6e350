// Package jsonfile streams the objects of a JSON file as people save it: JSON Lines,
// an array or indented objects, with any line ending, in UTF-8 or with a byte order mark.
package jsonfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxValue is the limit on one line or array element, in bytes.
const MaxValue = 96 << 20

// headSize is how much of a file is read to tell JSON Lines from a document.
const headSize = 256 << 10

var (
	// ErrEncoding is returned for bytes that are not text in the encoding given.
	ErrEncoding = errors.New("the text is not UTF-8; save the file as UTF-8, or name its encoding with --encoding (such as gbk, big5 or utf-16le)")
	errTooLarge = fmt.Errorf("the value is larger than the limit of %d MiB", MaxValue>>20)
)

// Encoding returns the encoding with a name such as "gbk". For UTF-8 and the empty name it
// is nil, since that decoder would replace bad bytes without a word.
func Encoding(name string) (encoding.Encoding, error) {
	enc, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %.40q: use one such as gbk, gb18030, big5, shift_jis, windows-1252 or utf-16le", name)
	}
	if enc == unicode.UTF8 {
		return nil, nil
	}
	return enc, nil
}

// A Value is one line of JSON Lines, one element of an array, or one whole object.
type Value struct {
	JSON string // valid JSON
	Line int    // where it starts, or where the error is
}

// Values lists the values in r. A byte order mark wins over enc, which may be nil for UTF-8.
// The elements of a top-level array are listed one by one, as are those of an array at one of
// the paths in unwrap, such as "chats.list". After a bad line of JSON Lines the list goes on.
//
// An object with a very long array "messages" is listed several times, each with the members
// before that array and one piece of it.
func Values(r io.Reader, enc encoding.Encoding, unwrap ...string) iter.Seq2[Value, error] {
	var decoder transform.Transformer = transform.Nop
	if enc != nil {
		decoder = enc.NewDecoder()
	}
	return func(yield func(Value, error) bool) {
		text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(decoder)), headSize)
		head, _ := text.Peek(headSize) // an error comes again where it occurred
		switch {
		case bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0:
			yield(Value{Line: 1}, ErrEncoding)
		case isDocument(head, unwrap):
			readDocument(text, unwrap, yield)
		default:
			readLines(text, yield)
		}
	}
}

// isDocument reports whether a file that starts with head must be read without regard to lines.
func isDocument(head []byte, unwrap []string) bool {
	full := len(head) == headSize
	head = bytes.TrimSpace(head)
	line, _, ended := bytes.Cut(head, []byte("\n"))
	switch line = bytes.TrimSpace(line); {
	case bytes.HasPrefix(head, []byte("[")), string(line) == "{", full && !ended:
		return true
	case json.Valid(line):
		return slices.ContainsFunc(unwrap, func(path string) bool { return gjson.GetBytes(line, path).IsArray() })
	}
	err := json.NewDecoder(bytes.NewReader(head)).Decode(new(json.RawMessage))
	return err == nil && !bytes.HasSuffix(line, []byte("},")) || full && errors.Is(err, io.ErrUnexpectedEOF)
}

func readLines(text io.Reader, yield func(Value, error) bool) {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, MaxValue)
	number := 1
	for ; lines.Scan(); number++ {
		// Files that were joined keep their marks, and lines cut from an array their commas.
		line := bytes.TrimSuffix(bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))), []byte(","))
		var err error
		switch {
		case len(line) == 0:
			continue
		case !utf8.Valid(line):
			err = ErrEncoding
		case json.Valid(line):
		case line[0] == '{':
			err = notJSON(json.Unmarshal(line, new(struct{})))
		case line[0] == '<':
			err = notJSON(errors.New("this looks like a web page; export again, and choose the format JSON"))
		default:
			err = notJSON(errors.New("a line must be one object in braces, not a table row, a comment or plain text"))
		}
		if !yield(Value{string(line), number}, err) {
			return
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		yield(Value{Line: number}, errTooLarge)
	} else if err != nil {
		yield(Value{Line: number}, err)
	}
}

func notJSON(err error) error { return fmt.Errorf("not valid JSON: %w", err) }
