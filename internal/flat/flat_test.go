package flat_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/flat"
)

func written() []byte {
	var data bytes.Buffer
	w := &flat.Writer{To: &data}
	flat.Write(w, []int64{-1, 2})
	w.Encode([]string{"榴莲"})
	return data.Bytes()
}

func read(data []byte) (numbers []int64, words []string, err error) {
	r := &flat.Reader{From: &io.LimitedReader{R: bytes.NewReader(data), N: int64(len(data))}}
	numbers = flat.Read[int64](r)
	r.Decode(&words)
	return numbers, words, r.Err
}

func TestOnlyWholeDataIsRead(t *testing.T) {
	is, data := is.New(t), written()
	numbers, words, err := read(data)
	is.NoErr(err)
	is.Equal(numbers, []int64{-1, 2})
	is.Equal(words, []string{"榴莲"})
	for n := range data {
		_, _, err := read(data[:n])
		is.True(err != nil)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(written())
	f.Add([]byte{255, 255, 255, 255})
	f.Fuzz(func(t *testing.T, data []byte) {
		numbers, _, _ := read(data)
		is.New(t).True(8*len(numbers) <= len(data)) // a length is not taken on trust
	})
}
