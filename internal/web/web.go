// Package web holds what this module's HTTP clients share.
package web

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
)

// Client returns a client that follows no redirect, so that a call and its token reach
// only the address that was set. A nil transport is the default one.
func Client(transport http.RoundTripper) *http.Client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}
}

// Call sends body as JSON unless it is nil, with a bearer token unless that is empty.
func Call(ctx context.Context, client *http.Client, method, url, token string, body any) (*http.Response, error) {
	var data []byte
	var err error
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return client.Do(req)
}
