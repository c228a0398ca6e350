package call

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/redact"
)

const maxMessage = 500 // characters of a provider's explanation

// Local reports whether an address is on this machine or its network.
func Local(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && (ip.IsLoopback() || ip.IsPrivate())
}

// BaseURL checks the address of a provider. Its error never quotes the address, which may hold a key.
func BaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the model's URL must begin with http:// or https:// and name a host")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, nil
}

// A Transport adds headers to a request, and returns any outcome but a 2xx response as a typed error.
// So no redirect is followed, and a key goes only where the user sent it.
type Transport struct {
	Base   http.RoundTripper // if nil, http.DefaultTransport
	Header http.Header
	Key    string // removed from every error
}

// ExtraBody reads the fields that a user wants in every request. The text may be empty.
func ExtraBody(text string) (extra model.Extra, err error) {
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &extra) != nil {
		return nil, errors.New("the extra body must be a JSON object")
	}
	for _, key := range []string{"model", "messages", "stream", "input", "query", "documents"} {
		if extra[key] != nil {
			return nil, fmt.Errorf("the extra body cannot set %q", key)
		}
	}
	return extra, nil
}

// Post sends body as JSON, with the extra fields laid over it.
func (t *Transport) Post(ctx context.Context, to *url.URL, body any, extra model.Extra) (*http.Response, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(overlay(data, extra)))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "companion")
	if user := to.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	return t.RoundTrip(req)
}

// overlay sets fields in a JSON object. Objects are merged, and a null removes a field.
func overlay(data json.RawMessage, extra model.Extra) json.RawMessage {
	var fields model.Extra
	if len(extra) == 0 || json.Unmarshal(data, &fields) != nil {
		return data
	}
	for key, value := range extra {
		var inner model.Extra
		switch err := json.Unmarshal(value, &inner); {
		case err == nil && inner == nil:
			delete(fields, key)
		case err == nil && bytes.HasPrefix(fields[key], []byte("{")) && inner["type"] == nil:
			fields[key] = overlay(fields[key], inner)
		default: // an object that names its type has its own set of fields
			fields[key] = value
		}
	}
	data, _ = json.Marshal(fields) // it was all read as JSON
	return data
}

// RoundTrip sends one request.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	for name, values := range t.Header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	maps.Copy(req.Header, model.Header(req.Context()))
	resp, err := cmp.Or(t.Base, http.DefaultTransport).RoundTrip(req)
	if err != nil {
		op, _ := errors.AsType[*net.OpError](err)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || op != nil && (op.Op == "read" || op.Op == "write") {
			return nil, fmt.Errorf("%w: %s closed the connection: %w", model.ErrCut, req.URL.Host, redact.Mark(err))
		}
		return nil, fmt.Errorf("%w at %s: %w", model.ErrUnreachable, req.URL.Host, redact.Mark(err))
	}
	if resp.StatusCode/100 == 2 {
		return resp, nil
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status says enough if this fails
	refusal := t.refusal(resp.StatusCode, body)
	refusal.RetryAfter = retryAfter(resp.Header.Get("Retry-After"))
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		refusal.Message = t.clean("the URL has moved to " + to.Scheme + "://" + to.Host + to.Path)
	}
	return nil, refusal
}

// Failure returns the error that a JSON body or event with status 200 reports, or nil.
func (t *Transport) Failure(data []byte) error {
	e := gjson.GetBytes(data, "error")
	if !e.IsObject() && e.Str == "" && gjson.GetBytes(data, "object").Str != "error" {
		return nil
	}
	status := int(e.Get("code").Int())
	if status < 400 || status > 599 {
		status = http.StatusBadGateway
	}
	return t.refusal(status, data)
}

// refusal reads the shapes of error that providers use.
func (t *Transport) refusal(status int, body []byte) *model.StatusError {
	text := strings.TrimSpace(string(body))
	if !gjson.Valid(text) {
		if strings.HasPrefix(text, "<") {
			text = "a web page came in place of JSON; check the URL"
		}
		return &model.StatusError{Status: status, Message: t.clean(text)}
	}
	e := gjson.Parse(text)
	if e.IsArray() {
		e = e.Get("0")
	}
	if inner := e.Get("error"); inner.IsObject() {
		e = inner
	}
	message := cmp.Or(e.Get("message").Str, e.Get("error").Str, e.Get("detail").Str, e.Str)
	if first := e.Get("detail.0"); message == "" && first.IsObject() { // its "input" would quote the user
		message = first.Get("msg").Str + " " + first.Get("loc").Raw
	}
	return &model.StatusError{
		Status: status, Message: t.clean(message), Type: t.clean(e.Get("type").Str), Code: t.clean(e.Get("code").String()),
	}
}

func (t *Transport) clean(text string) string {
	secrets := []string{t.Key}
	for _, values := range t.Header {
		for _, value := range values {
			secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
		}
	}
	for _, secret := range secrets {
		if len(secret) >= 8 { // a shorter one is a placeholder such as "none", and a word of many messages
			text = strings.ReplaceAll(text, secret, "[key]")
		}
	}
	runes := []rune(plain.OneLine(text))
	if len(runes) > maxMessage {
		return string(runes[:maxMessage]) + "…"
	}
	return string(runes)
}

func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 86400) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
