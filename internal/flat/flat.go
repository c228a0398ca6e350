// Package flat writes and reads the parts of a saved index: arrays as they lie in memory, so that they load at the speed
// of a copy, and small values as gob. Only a program with the same types, on the same kind of processor, can read them.
package flat

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"unsafe"
)

// ErrShort is returned for an array that is longer than what is left of the input.
var ErrShort = errors.New("the data ends early")

// A Writer keeps its first error, and writes nothing after it.
type Writer struct {
	To  io.Writer
	Err error
}

// A Reader keeps its first error, and gives empty results after it.
type Reader struct {
	From *io.LimitedReader
	Err  error
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// Write writes an array. T must hold no pointer.
func Write[T any](w *Writer, values []T) {
	for _, data := range [][]byte{bytesOf([]uint32{uint32(len(values))}), bytesOf(values)} {
		if w.Err == nil {
			_, w.Err = w.To.Write(data)
		}
	}
}

// Read reads an array that [Write] wrote, and leaves some room for it to grow.
func Read[T any](r *Reader) []T {
	var count [1]uint32
	if r.Err == nil {
		_, r.Err = io.ReadFull(r.From, bytesOf(count[:]))
	}
	if r.Err == nil && int64(count[0])*int64(unsafe.Sizeof(*new(T))) > r.From.N {
		r.Err = ErrShort
	}
	if r.Err != nil {
		return nil
	}
	values := make([]T, count[0], count[0]+count[0]/32)
	if _, r.Err = io.ReadFull(r.From, bytesOf(values)); r.Err != nil {
		return nil
	}
	return values
}

// Encode writes a value of any type that gob takes.
func (w *Writer) Encode(value any) {
	var data bytes.Buffer
	if w.Err == nil {
		w.Err = gob.NewEncoder(&data).Encode(value)
	}
	Write(w, data.Bytes())
}

// Decode reads what [Writer.Encode] wrote.
func (r *Reader) Decode(into any) {
	if data := Read[byte](r); r.Err == nil {
		r.Err = gob.NewDecoder(bytes.NewReader(data)).Decode(into)
	}
}
