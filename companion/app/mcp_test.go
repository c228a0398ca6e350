package app_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
)

type withHeaders map[string]string

func (h withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

// mcp connects the official client with s's token.
func (s *served) mcp(user string) (*sdk.ClientSession, error) {
	web := &http.Client{Transport: withHeaders{"Authorization": "Bearer " + s.token, server.UserHeader: user}}
	return sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(s.t.Context(), &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: web}, nil)
}

func (s *served) callTool(session *sdk.ClientSession, name string, arguments map[string]any) string {
	result, err := session.CallTool(s.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	is.New(s.t).NoErr(err)
	return result.Content[0].(*sdk.TextContent).Text
}

// readOverMCP returns the profile, and what recall finds.
func (s *served) readOverMCP() string {
	is := is.New(s.t)
	session, err := s.mcp("")
	is.NoErr(err)
	defer session.Close()
	profile, err := session.ReadResource(s.t.Context(), &sdk.ReadResourceParams{URI: "companion://profile"})
	is.NoErr(err)
	is.Equal(profile.CacheScope, "private") // no proxy may show it to another token
	seen := []string{profile.Contents[0].Text, s.callTool(session, "read_profile", nil),
		s.callTool(session, "recall_memory", map[string]any{"query": "lighthouse 灯塔"})}
	return strings.Join(seen, "\n")
}

func TestMCPOverHTTPFollowsTheToken(t *testing.T) {
	is := is.New(t)
	a, owner := serveOn(t, modeltest.NewServer(t))
	bot := owner.bearing(a, token.Grant{View: a.Scope().View(), Users: "user:"})
	lin, err := bot.mcp("lin")
	is.NoErr(err)
	defer lin.Close()
	jie, err := bot.mcp("jie")
	is.NoErr(err)
	defer jie.Close()

	query := map[string]any{"query": "lighthouse"}
	bot.callTool(lin, "remember", map[string]any{"text": "I painted the lighthouse red"})
	is.True(strings.Contains(bot.callTool(lin, "recall_memory", query), "painted"))
	is.True(!strings.Contains(bot.callTool(jie, "recall_memory", query)+owner.readOverMCP(), "painted"))
	_, err = bot.mcp("")
	is.True(err != nil) // such a token must name its user

	is.NoErr(token.New(a.Store).Revoke(t.Context(), "owner", "test"))
	_, err = lin.CallTool(t.Context(), &sdk.CallToolParams{Name: "recall_memory", Arguments: query})
	is.True(err != nil) // a client that is connected already loses its access too
}
