package care

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"github.com/companion-go/companion/internal/web"
)

// A Webhook is a [Channel] that posts each [Message] as JSON.
//
// An answer of 202 makes the message [Sent], and any other 2xx [Confirmed]. It has [Failed]
// if there was no connection, or the answer is a redirect, a 4xx or 503. All else is [Unknown].
type Webhook struct {
	URL string
	Key string // if not empty, sent as a bearer token
}

// On a kept connection that the other side has closed, a failure could not be told from a loss.
var webhookClient = web.Client(&http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true})

// Deliver implements [Channel]. Its errors leave out the URL, which may hold a secret.
func (w Webhook) Deliver(ctx context.Context, m Message) (confirmed bool, err error) {
	body, err := json.Marshal(m)
	if err != nil {
		return false, fmt.Errorf("webhook: %w: %w", ErrUndelivered, err)
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(body))
	if err != nil {
		return false, fmt.Errorf("webhook: %w: the URL is not valid", ErrUndelivered)
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	if w.Key != "" {
		req.Header.Set("Authorization", "Bearer "+w.Key)
	}
	resp, err := webhookClient.Do(req)
	if withURL, is := errors.AsType[*url.Error](err); is {
		err = withURL.Err
	}
	switch {
	case err != nil && !connected.Load():
		return false, fmt.Errorf("webhook: %w: %w", ErrUndelivered, err)
	case err != nil:
		return false, fmt.Errorf("webhook: no answer: %w", err)
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status < http.StatusMultipleChoices:
		return status != http.StatusAccepted, nil
	case status < http.StatusInternalServerError, status == http.StatusServiceUnavailable:
		return false, fmt.Errorf("webhook: %w: it answered %d", ErrUndelivered, status)
	}
	return false, fmt.Errorf("webhook: it answered %d", resp.StatusCode)
}
