// Package rpc drives a session of a running DSH through its web server.
//
// DSH has two generations with different calls. A [Client] finds out which one
// answers; dialect.go holds everything in which they differ.
package rpc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/internal/web"
)

const maxAnswer = 64 << 20

var (
	// ErrDown means that DSH did not answer.
	ErrDown = errors.New("DSH does not answer")
	// ErrLogin means that DSH wants the token of its start-up link.
	ErrLogin = errors.New("DSH asks for a login: pass its start-up link, with the token, as --dsh-url")
	// ErrMisfit means that this DSH lacks a call, or answers it in another shape.
	ErrMisfit = errors.New("this version of DSH does not fit")
)

// A RefusalError is an error that DSH answered a call with.
type RefusalError struct{ Code, Message string }

func (r *RefusalError) Error() string { return r.Code + ": " + r.Message }

// A Client talks to one run of DSH. After a restart, dial again.
type Client struct {
	base    string
	http    *http.Client
	dialect *dialect
}

// Dial logs in if address is a start-up link with a token, and finds DSH's generation.
func Dial(ctx context.Context, address string) (*Client, error) {
	link, err := url.Parse(address)
	if err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return nil, errors.New("DSH's address must look like http://127.0.0.1:3080")
	}
	c := &Client{base: link.Scheme + "://" + link.Host, dialect: &first, http: web.Client(transport)}
	c.http.Timeout = 15 * time.Second
	c.http.Jar, _ = cookiejar.New(nil) // it never fails
	if link.Query().Has("token") {
		if _, _, err := c.send(ctx, http.MethodGet, address, nil); err != nil {
			return nil, err
		}
	}
	_, err = c.call(ctx, "", request{"host.describe", object{}})
	if errors.Is(err, ErrMisfit) || errors.Is(err, ErrLogin) {
		c.dialect = &second
		_, err = c.Presets(ctx)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// transport uses no proxy, which would see the login.
var transport = &http.Transport{IdleConnTimeout: 2 * time.Second}

// Generation names the releases whose calls this DSH answers.
func (c *Client) Generation() string { return c.dialect.name }

func (c *Client) send(ctx context.Context, method, address string, request any) (status int, body []byte, err error) {
	resp, err := web.Call(ctx, c.http, method, address, "", request)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	}
	if err != nil { // its text is left out, since it may quote the link's token
		return 0, nil, cmp.Or(ctx.Err(), fmt.Errorf("%w at %s", ErrDown, c.base))
	}
	return resp.StatusCode, body, nil
}

// call makes one call and returns the part of its value at the path want. An error names the call.
func (c *Client) call(ctx context.Context, want string, r request) (gjson.Result, error) {
	return c.callAs(ctx, rand.Text(), want, r)
}

func (c *Client) callAs(ctx context.Context, id, want string, r request) (value gjson.Result, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", r.method, err)
		}
	}()
	body := object{"type": "client-request", "rpcId": id, "method": r.method, "payload": r.payload}
	status, answer, err := c.send(ctx, http.MethodPost, c.base+"/api/"+r.method, body)
	result := gjson.GetBytes(answer, "result")
	switch {
	case err != nil:
		return value, err
	case status == http.StatusUnauthorized:
		return value, ErrLogin
	case status != http.StatusOK || !result.IsObject():
		return value, fmt.Errorf("%w (HTTP %d)", ErrMisfit, status)
	case !result.Get("ok").Bool():
		return value, &RefusalError{result.Get("error.code").String(), result.Get("error.message").String()}
	case want == "":
		return result.Get("value"), nil
	}
	if value = result.Get("value." + want); !value.Exists() {
		return value, fmt.Errorf("%w (the answer has no %s)", ErrMisfit, want)
	}
	return value, nil
}
