package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/plain"
)

const (
	readTimeout  = 2 * time.Minute  // for a whole body
	writeTimeout = 30 * time.Second // for one event, or one whole JSON answer
)

// ReadJSON decodes the body of r into v. Its error is ready for [WriteError].
func ReadJSON(w http.ResponseWriter, r *http.Request, v any) error {
	_, err := readJSON(w, r, v)
	return err
}

func readJSON(w http.ResponseWriter, r *http.Request, v any) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout)) // not every ResponseWriter has deadlines
	data, err := io.ReadAll(plain.Reader(r.Body))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, ErrorOf(err)
	} else if err != nil {
		return nil, malformed("the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	if !utf8.Valid(data) {
		return nil, malformed("the body is not UTF-8; text in another encoding, such as GBK, must be converted first")
	}
	err = json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, malformed("the body is not valid JSON, at byte %d", syntax.Offset)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field == "" {
		return nil, malformed("the body must be a JSON object")
	} else if ok {
		return nil, malformed("%s: cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return nil, malformed("%v", err)
	}
	return data, nil
}

// WriteJSON answers with v as JSON.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		WriteError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = write(w, append(data, '\n')) // a client that has gone needs no answer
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
