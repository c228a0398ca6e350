package mcp_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/companion-go/companion/companion/mcp"
	"github.com/companion-go/companion/memory"
)

var lin = memory.Scope{Owner: "小林"}.View()

func openStore(t *testing.T) *memory.Store {
	store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "bot.db"), nil)
	is.New(t).NoErr(err)
	t.Cleanup(func() { store.Close() })
	return store
}

// A client is the official one, on a pair of pipes.
type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, store *memory.Store, v memory.View, opts *mcp.Options) client {
	requests, send := io.Pipe()
	answers, reply := io.Pipe()
	done := make(chan error, 1)
	go func() { done <- mcp.New(store, opts).Serve(t.Context(), v, requests, reply) }()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: send}, nil)
	is.New(t).NoErr(err)
	t.Cleanup(func() {
		session.Close()
		is.New(t).NoErr(<-done)
	})
	return client{session, t}
}

// call returns a tool's text, after "error: " if it failed.
func (c client) call(name string, arguments any) string {
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "error: " + err.Error()
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		return "error: " + text
	}
	return text
}

type args = map[string]any

func TestRememberThenRecallThenRead(t *testing.T) {
	is, store := is.New(t), openStore(t)
	c, other := connect(t, store, lin, nil), connect(t, store, memory.Scope{Owner: "阿杰"}.View(), nil)
	answer := c.call("remember", args{"text": "我对花生过敏"})
	id, ok := strings.CutPrefix(answer, "记住了。id=")
	is.True(ok)
	is.Equal(c.call("remember", args{"text": "我对花生过敏"}), answer) // a retry adds no second memory
	is.True(strings.Contains(c.call("recall_memory", args{"query": "过敏"}), "id="+id))
	is.True(strings.Contains(c.call("read_memory", args{"id": id, "original": true}), `"我对花生过敏"`))

	is.True(!strings.Contains(other.call("recall_memory", args{"query": "过敏"}), "花生"))
	is.Equal(other.call("read_memory", args{"id": id}), other.call("read_memory", args{"id": "nonsense"}))
}

func TestTheProfileIsAToolAndAResource(t *testing.T) {
	is, ctx, store := is.New(t), t.Context(), openStore(t)
	c := connect(t, store, lin, nil)
	is.True(strings.Contains(c.call("read_profile", nil), "no profile"))
	for text, op := range map[string]memory.Op{
		"I am a nurse": {Content: memory.Content{Kind: memory.Profile}}, "No peanuts": {Core: true},
		"I like figs": {}, "I am a pilot": {Pending: true, Content: memory.Content{Kind: memory.Profile}},
	} {
		_, err := store.Append(ctx, lin, memory.Message{ID: text, Text: text})
		is.NoErr(err)
		op.Op, op.Summary, op.Evidence = memory.OpAdd, text, []memory.Evidence{{Message: text, Quote: text}}
		_, err = store.Apply(ctx, lin, memory.Plan{Ops: []memory.Op{op}})
		is.NoErr(err)
	}
	profile := c.call("read_profile", nil)
	for text, want := range map[string]bool{"I am a nurse": true, "No peanuts": true, "I like figs": true, "I am a pilot": false} {
		is.Equal(strings.Contains(profile, text), want)
	}
	resource, err := c.ReadResource(ctx, &sdk.ReadResourceParams{URI: "companion://profile"})
	is.NoErr(err)
	is.Equal(resource.Contents[0].Text, profile)
}

func TestWhatIsRememberedObeysLabelsAndConfirmation(t *testing.T) {
	is, store, public := is.New(t), openStore(t), lin
	public.Deny = memory.Sensitive
	owner, pet := connect(t, store, lin, nil), connect(t, store, public, nil)
	private := args{"text": "My clinic is on Elm Street", "labels": []string{"sensitive"}}
	is.True(strings.Contains(pet.call("remember", private), "error: "))
	owner.call("remember", private)
	is.True(strings.Contains(connect(t, store, lin, &mcp.Options{Confirm: true}).call("remember", args{"text": "My clinic shuts at noon"}), "confirms"))

	found := owner.call("recall_memory", args{"query": "clinic"})
	is.True(strings.Contains(found, "Elm") && !strings.Contains(found, "noon"))
	is.True(!strings.Contains(pet.call("recall_memory", args{"query": "clinic"}), "Elm"))
}

func TestBadCallsAreNamedAndStoreNothing(t *testing.T) {
	is, store := is.New(t), openStore(t)
	c := connect(t, store, lin, nil)
	for _, bad := range []struct {
		tool      string
		arguments any
		want      string
	}{
		{"recall_memory", nil, "needs a query"},
		{"recall_memory", args{"query": 7}, "parameters"},
		{"remember", args{"text": " \u3000"}, "needs a text"},
		{"remember", args{"text": strings.Repeat("长", 1001)}, "1000 characters"},
		{"remember", args{"text": "x", "labels": []string{"red"}}, "parameters"},
		{"forget", nil, "unknown tool"},
	} {
		if got := c.call(bad.tool, bad.arguments); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, bad.want) {
			t.Errorf("%s gave %q, want an error with %q", bad.tool, got, bad.want)
		}
	}
	is.True(strings.Contains(connect(t, store, lin, &mcp.Options{ReadOnly: true}).call("remember", args{"text": "x"}), "unknown tool"))
	for m := range store.Messages(t.Context(), lin, memory.MessageQuery{}) {
		t.Errorf("stored %+v", m)
	}
	is.NoErr(store.Close())
	is.True(strings.Contains(c.call("read_profile", nil), "error: memory is unavailable"))
}
