package app_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

// A contract is the OpenAPI document that a server gave.
type contract struct {
	text   string
	doc    *openapi3.T
	mux    *http.ServeMux // finds the operation of a request
	routes map[string]*routers.Route
}

var published struct {
	sync.Once
	*contract
}

// contract loads the document. The schema of an event is renamed, so that the loader resolves it.
func (s *served) contract() *contract {
	published.Do(func() {
		is, c := is.New(s.t), &contract{mux: http.NewServeMux(), routes: map[string]*routers.Route{}}
		_, c.text = s.call(http.MethodGet, "/openapi.json", "")
		var err error
		c.doc, err = openapi3.NewLoader().LoadFromData([]byte(strings.ReplaceAll(c.text, `"x-itemSchema"`, `"schema"`)))
		is.NoErr(err)
		for path, item := range c.doc.Paths.Map() {
			for method, op := range item.Operations() {
				pattern := method + " " + path
				if path == "/" {
					pattern += "{$}"
				}
				c.mux.Handle(pattern, http.NotFoundHandler())
				c.routes[pattern] = &routers.Route{Spec: c.doc, Path: path, PathItem: item, Method: method, Operation: op}
			}
		}
		published.contract = c
	})
	return published.contract
}

// A client checks each exchange against the document.
type client struct {
	*served
	worked map[string]bool // the operations that have succeeded
}

func (s *served) client() *client { return &client{s, map[string]bool{}} }

// An answer is a body as JSON or, for a stream, its last event.
type answer struct {
	gjson.Result
	status int
	header http.Header
	body   string
	events []gjson.Result
}

func (a answer) text(path string) string { return a.Get(path).String() }

// ok makes a request that must succeed. Its route is a method and a path.
func (c *client) ok(route, body string) answer {
	c.t.Helper()
	a := c.do(route, body)
	if a.status >= http.StatusBadRequest || a.Get("error").Type != gjson.Null {
		c.t.Fatalf("%s: %d %s", route, a.status, a.body)
	}
	return a
}

func (c *client) refused(status int, code, route, body string) answer {
	c.t.Helper()
	a := c.do(route, body)
	if a.status != status || a.text("error.code") != code {
		c.t.Fatalf("%s: got %d %s, want %d %s", route, a.status, a.body, status, code)
	}
	return a
}

var unredirected = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (c *client) do(route, body string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	is.New(c.t).NoErr(err)
	req.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	req.Close = true
	res, err := unredirected.Do(req)
	is.New(c.t).NoErr(err)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	is.New(c.t).NoErr(err)
	a := answer{Result: gjson.ParseBytes(data), status: res.StatusCode, header: res.Header, body: string(data)}
	if err := c.check(req, body, &a); err != nil {
		c.t.Fatalf("%s breaks the document: %.1500v\n%.1500s", route, err, data)
	}
	return a
}

func (c *client) check(req *http.Request, body string, a *answer) error {
	_, pattern := c.contract().mux.Handler(req)
	route := c.contract().routes[pattern]
	if route == nil {
		return routers.ErrPathNotFound
	}
	sent := &openapi3filter.RequestValidationInput{Request: req, Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true}}
	given := strings.Split(req.URL.Path, "/")
	for i, part := range strings.Split(route.Path, "/") {
		sent.PathParams[strings.Trim(part, "{}")] = given[i]
	}
	if a.status < http.StatusBadRequest { // what the server takes, the document must allow
		c.worked[pattern], req.Body = true, io.NopCloser(strings.NewReader(body))
		sent.Options.ExcludeRequestBody = body == ""
		if err := openapi3filter.ValidateRequest(req.Context(), sent); err != nil {
			return err
		}
		success := route.Operation.Responses.Status(a.status)
		if success == nil {
			return routers.ErrMethodNotAllowed
		}
		if strings.HasPrefix(a.header.Get("Content-Type"), "text/event-stream") {
			return a.readEvents(success.Value.Content.Get("text/event-stream").Schema.Value)
		}
	}
	return openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{RequestValidationInput: sent,
		Status: a.status, Header: a.header, Body: io.NopCloser(strings.NewReader(a.body)), Options: sent.Options})
}

func (a *answer) readEvents(schema *openapi3.Schema) error {
	for line := range strings.Lines(a.body) {
		data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: ")
		if !ok || data == "[DONE]" {
			continue
		}
		var event any
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			return err
		}
		if err := schema.VisitJSON(event); err != nil {
			return err
		}
		a.Result = gjson.Parse(data)
		a.events = append(a.events, a.Result)
	}
	return nil
}

// quoted returns v as JSON.
func quoted(t testing.TB, v any) string {
	data, err := json.Marshal(v)
	is.New(t).NoErr(err)
	return string(data)
}
