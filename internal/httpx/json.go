package httpx

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/problem"
)

const (
	readTimeout  = 2 * time.Minute  // for a whole body
	writeTimeout = 30 * time.Second // for one event, one piece of a download, or one whole JSON answer

	maxValues      = 500_000   // in a JSON body
	maxOwnerValues = 4_000_000 // a card with the largest world book has some millions
)

// read decodes the body, if the route takes one.
func (c *Call) read(into any) (err error) {
	_, isFile := into.(*Upload)
	_, isNone := into.(*None)
	if strict := c.route.strict; isFile || isNone && !strict || strict && c.Request.ContentLength == 0 {
		return nil
	}
	values := maxValues
	if c.route.Audience == Owner {
		values = maxOwnerValues
	}
	c.Raw, err = readJSON(c.Writer, c.Request, into, c.route.strict, values)
	return err
}

// ReadJSON decodes the body of r into v, and returns its text. With strict, an unknown field is an error.
// The error is an [*Error] or an [*http.MaxBytesError].
func ReadJSON(w http.ResponseWriter, r *http.Request, v any, strict bool) ([]byte, error) {
	return readJSON(w, r, v, strict, maxValues)
}

func readJSON(w http.ResponseWriter, r *http.Request, v any, strict bool, values int) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout)) // not every ResponseWriter has deadlines
	data, err := io.ReadAll(plain.Reader(r.Body))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, err
	} else if err != nil {
		return nil, Invalid("the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	if !utf8.Valid(data) {
		return nil, Invalid("the body is not UTF-8; text in another encoding, such as GBK, must be converted first")
	}
	if err := jsonfile.Count(data, values); err != nil {
		return nil, Invalid("the body is over a limit: %v", err)
	}
	if strict && json.Valid(data) {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(v)
	} else {
		err = json.Unmarshal(data, v)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, Invalid("the body is not valid JSON, at byte %d", syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return nil, Invalid("the body must be a JSON object")
	} else if ok {
		kind := map[reflect.Kind]string{reflect.Int: "whole", reflect.Int64: "whole", reflect.Float64: "number"}[mismatch.Type.Kind()]
		return nil, problem.Want(Invalid("%s: cannot be a JSON %s", mismatch.Field, mismatch.Value), mismatch.Field, kind)
	}
	if err != nil {
		return nil, Invalid("%.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return data, nil
}

// WriteJSON answers with v. It fails, having written nothing, only if v cannot be encoded.
func WriteJSON(w http.ResponseWriter, status int, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = write(w, append(data, '\n')) // a client that has gone needs no answer
	return nil
}

// write sends data at once, and gives up on a client that has stopped reading.
func write(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	if _, err := w.Write(data); err != nil {
		return err
	}
	if err := control.Flush(); err != nil && !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	_ = control.SetWriteDeadline(time.Time{})
	return nil
}
