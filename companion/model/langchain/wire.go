package langchain

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// A wire sits under a langchaingo client. It corrects what the client sends and records what the client would hide.
type wire struct {
	transport *call.Transport
	dialect   *dialect
}

func (w wire) RoundTrip(req *http.Request) (*http.Response, error) {
	x, ok := req.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return w.transport.RoundTrip(req)
	}
	var body map[string]any
	if err := errors.Join(json.NewDecoder(req.Body).Decode(&body), req.Body.Close()); err != nil {
		return nil, err
	}
	w.dialect.patch(body, x.request)
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Body, req.GetBody, req.ContentLength = io.NopCloser(bytes.NewReader(data)), nil, int64(len(data))
	resp, err := w.transport.RoundTrip(req)
	if err != nil {
		x.failure = err
		return nil, err
	}
	lines := bufio.NewScanner(resp.Body)
	lines.Buffer(nil, call.MaxAnswer)
	resp.Body = &tap{Closer: resp.Body, wire: w, exchange: x, lines: lines}
	return resp, nil
}

// A tap shows each line of an answer to the dialect before the client reads it.
type tap struct {
	io.Closer
	wire     wire
	exchange *exchange
	lines    *bufio.Scanner
	unread   bytes.Buffer
}

// Read reports every failure as the end, since a client that sees an error may leave its goroutine behind.
func (t *tap) Read(p []byte) (int, error) {
	x := t.exchange
	for t.unread.Len() == 0 && !x.done && x.failure == nil {
		x.failure = t.next()
	}
	return t.unread.Read(p)
}

func (t *tap) next() error {
	if !t.lines.Scan() {
		return fmt.Errorf("%w: %w", model.ErrCut, cmp.Or(t.lines.Err(), io.ErrUnexpectedEOF))
	}
	data := bytes.TrimSpace(bytes.TrimPrefix(t.lines.Bytes(), []byte("data:")))
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	if !json.Valid(data) {
		return fmt.Errorf("%w in the middle of its JSON", model.ErrCut)
	}
	if err := t.wire.transport.Failure(data); err != nil {
		return err
	}
	if err := t.wire.dialect.observe(data, t.exchange); err != nil {
		return err
	}
	t.unread.Write(t.lines.Bytes())
	t.unread.WriteByte('\n')
	return nil
}
