package jsonfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A document is JSON that is read one value at a time. It finds where a value ends by
// itself, since encoding/json's decoder knows no lines, has no limit and is several times slower.
type document struct {
	in     *bufio.Reader
	unwrap []string
	line   int
	buffer []byte
	yield  func(Value, error) bool
}

var (
	errStopped = errors.New("stopped")
	errCut     = notJSON(errors.New("the file ends in the middle of a value"))
)

func readDocument(in *bufio.Reader, unwrap []string, yield func(Value, error) bool) {
	d := &document{in: in, unwrap: unwrap, line: 1, yield: yield}
	for {
		next, err := d.peek()
		switch {
		case errors.Is(err, errCut):
			return
		case err != nil:
		case next == '[':
			err = d.elements()
		case next == '{':
			err = d.object("")
		default:
			err = d.element()
		}
		if err != nil {
			if !errors.Is(err, errStopped) {
				yield(Value{Line: d.line}, err)
			}
			return
		}
	}
}

// peek skips white space and the commas between values, and returns the next byte.
func (d *document) peek() (byte, error) {
	for {
		c, err := d.in.ReadByte()
		if err != nil {
			return 0, cut(err)
		}
		if c == '\n' {
			d.line++
		} else if !strings.ContainsRune(" \t\r,", rune(c)) {
			return c, d.in.UnreadByte()
		}
	}
}

func cut(err error) error {
	if errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}

// until calls each for the items of the array or object that opens here, up to its closing byte.
func (d *document) until(closing byte, each func() error) error {
	_, err := d.in.Discard(1)
	for err == nil {
		var next byte
		if next, err = d.peek(); next == closing {
			_, err = d.in.Discard(1)
			break
		} else if err == nil {
			err = each()
		}
	}
	return err
}

func (d *document) elements() error { return d.until(']', d.element) }

func (d *document) element() error {
	line := d.line
	value, err := d.value()
	if err != nil {
		return err
	}
	return d.emit(value, line)
}

func (d *document) emit(value string, line int) error {
	var err error
	if !utf8.ValidString(value) {
		err = ErrEncoding
	}
	if !d.yield(Value{value, line}, err) {
		return errStopped
	}
	return nil
}

// object lists the elements of the arrays to unwrap or, if it has none, the object. Path is where it stands.
func (d *document) object(path string) error {
	line := d.line
	members, unwrapped, err := d.members(path)
	if err != nil || unwrapped {
		return err
	}
	return d.emit("{"+strings.Join(members, ",")+"}", line)
}

// members reads the object that opens here, and lists what is to be unwrapped in it.
func (d *document) members(path string) (members []string, unwrapped bool, err error) {
	line, size := d.line, 0
	err = d.until('}', func() error {
		key, next, err := d.key()
		if err != nil {
			return err
		}
		var value string
		switch at := path + strings.Trim(key, `"`); {
		case next == '[' && slices.Contains(d.unwrap, at):
			unwrapped = true
			return d.until(']', func() error {
				if next, _ := d.peek(); next == '{' {
					return d.object(at + ".#.")
				}
				return d.element()
			})
		case next == '{' && slices.ContainsFunc(d.unwrap, func(p string) bool { return strings.HasPrefix(p, at+".") }):
			var inner []string
			var found bool
			inner, found, err = d.members(at + ".")
			value, unwrapped = "{"+strings.Join(inner, ",")+"}", unwrapped || found
		case next == '[' && key == `"messages"` && len(members) > 0:
			value, err = d.pieces("{"+strings.Join(members, ",")+","+key+":", line)
		default:
			value, err = d.value()
		}
		if size += len(key) + len(value); size > MaxValue {
			return errTooLarge
		}
		members = append(members, key+":"+value)
		return err
	})
	return members, unwrapped, err
}

// key reads a member's key, and returns the first byte of its value.
func (d *document) key() (key string, next byte, err error) {
	if key, err = d.value(); err != nil {
		return "", 0, err
	}
	if colon, err := d.peek(); err != nil {
		return "", 0, err
	} else if colon != ':' || key[0] != '"' {
		return "", 0, notJSON(errors.New("a quoted key and a colon are expected"))
	}
	_, _ = d.in.Discard(1) // it has been peeked
	next, err = d.peek()
	return key, next, err
}

// pieceSize is how many bytes of an array of messages make one piece.
const pieceSize = 16 << 20

// pieces lists the array that opens here in pieces, each in an object that starts with head, and returns the last.
func (d *document) pieces(head string, line int) (last string, err error) {
	var items []string
	size := 0
	err = d.until(']', func() error {
		if size > pieceSize {
			if err := d.emit(head+"["+strings.Join(items, ",")+"]}", line); err != nil {
				return err
			}
			items, size = nil, 0
		}
		item, err := d.value()
		items, size = append(items, item), size+len(item)
		return err
	})
	return "[" + strings.Join(items, ",") + "]", err
}

// maxDepth is the limit on nesting, which bounds the stack of whoever parses a value.
const maxDepth = 1000

// value reads and checks the value that starts here.
func (d *document) value() (string, error) {
	var end endFinder
	d.buffer = d.buffer[:0]
	for done := false; !done; {
		if _, err := d.in.Peek(1); err != nil {
			return "", cut(err)
		}
		chunk, _ := d.in.Peek(d.in.Buffered())
		var n int
		n, done = end.find(chunk)
		if d.buffer = append(d.buffer, chunk[:n]...); len(d.buffer) > MaxValue {
			return "", errTooLarge
		}
		if end.depth > maxDepth {
			return "", notJSON(errors.New("it is nested too deeply"))
		}
		_, _ = d.in.Discard(n) // it has been peeked
	}
	if !gjson.ValidBytes(d.buffer) {
		var syntax *json.SyntaxError
		if errors.As(json.Unmarshal(d.buffer, new(struct{})), &syntax) {
			d.line += bytes.Count(d.buffer[:max(syntax.Offset-1, 0)], []byte("\n"))
			return "", notJSON(syntax)
		}
		return "", notJSON(errors.New("a value is expected"))
	}
	d.line += bytes.Count(d.buffer, []byte("\n"))
	return string(d.buffer), nil
}

// An endFinder follows brackets and strings through the chunks of one value.
type endFinder struct {
	depth                      int
	started, inString, escaped bool
}

// find returns how much of chunk belongs to the value, and whether it ends there.
func (f *endFinder) find(chunk []byte) (int, bool) {
	for i, c := range chunk {
		switch {
		case f.escaped:
			f.escaped = false
		case f.inString:
			f.escaped, f.inString = c == '\\', c != '"'
			if c == '\n' || !f.inString && f.depth == 0 {
				return i + 1, true
			}
		case f.started && f.depth == 0 && strings.IndexByte(",]} \t\r\n", c) >= 0:
			return i, true // of a number or a word
		case c == '"':
			f.inString = true
		case c == '{' || c == '[':
			if f.depth++; f.depth > maxDepth {
				return i + 1, true
			}
		case c == '}' || c == ']':
			if f.depth--; f.depth <= 0 {
				return i + 1, true
			}
		}
		f.started = true
	}
	return len(chunk), false
}
