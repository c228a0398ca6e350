package app_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

var viewSeed = flag.Uint64("view-seed", 1, "seeds the test of views")

const topic = "the lighthouse 灯塔" // every secret is about it, and so is every question

var marker = regexp.MustCompile(`mark\d+x`)

// A viewWorld is a served app that is full of secrets.
type viewWorld struct {
	*served
	*drawer
	is       *is.I
	app      *app.App
	upstream *modeltest.Server
	personas []string // ids; the first shares its memory, and the others keep their own
	pools    []string
	secrets  map[string]secret // by word

	tool    atomic.Value    // the name of the tool that the model is to call
	prompts int             // how many have been checked
	done    map[string]bool // the routes that have succeeded, the tools that ran, and the kinds of secret that were shown
}

var viewScenes = []string{"main", "pet", "group:7"}

func TestNoTokenReadsOutsideItsView(t *testing.T) { checkViews(t, "") }

// checkViews has limited tokens try each route of the served document and each tool that is offered,
// with values drawn from their schemas. No answer and no prompt may hold a secret from outside the token's view.
func checkViews(t *testing.T, store string) {
	w := newViewWorld(t, store)
	owner := w.app.Scope()
	grants := []token.Grant{
		{View: memory.View{Scope: owner, Pools: w.pools}}, // it sees nearly all, which shows that the secrets can be reached
		{View: token.PetView(owner)}, {View: owner.View()}, {View: owner.View(), Users: "user:"},
	}
	for range 6 {
		grants = append(grants, token.Grant{View: w.randomView()})
	}
	routes := w.contract().routes
	for _, grant := range grants {
		c := caller{w, w.bearing(w.app, grant), grant.View, w.pick("amy", "user:amy")}
		if grant.Users != "" {
			c.view.Scope.Owner, c.view.PersonaPools, c.user = "user:amy", true, "amy"
		}
		for _, pattern := range slices.Sorted(maps.Keys(routes)) {
			c.tryRoute(pattern, routes[pattern])
		}
		c.tryChatTools()
		c.tryMCP()
	}
	for pattern, route := range routes {
		if strings.HasPrefix(route.Operation.Description, "Any token") && !w.done[pattern] {
			t.Errorf("%s never succeeded, so it proves nothing: offer the values that it needs", pattern)
		}
	}
	for kind := range planters {
		if !w.done[kind] {
			t.Errorf("no token was ever shown a secret of the kind %s", kind)
		}
	}
}

func newViewWorld(t *testing.T, store string) *viewWorld {
	w := &viewWorld{is: is.New(t), upstream: modeltest.NewServer(t), secrets: map[string]secret{}, done: map[string]bool{},
		drawer: &drawer{random: rand.New(rand.NewPCG(*viewSeed, 0)), names: map[string][]string{}}}
	variables := modelAt(w.upstream)
	variables["COMPANION_STORE"] = store
	w.app = open(t, newEnv(t, `{"review":{"batch":0}}`, variables))
	w.served, w.pools = serve(t, w.app), []string{"", "workspace:a"}
	w.upstream.Respond(w.respond)
	for _, card := range []*persona.Card{{Name: "阿澈"}, {Name: "树洞", PrivateMemory: true}, {Name: "Bard", Fiction: true}} {
		made, err := catalog.New(w.app.Store, nil).For("owner", "").Create(t.Context(), card)
		w.is.NoErr(err)
		w.personas = append(w.personas, made.ID)
		for _, name := range []string{"persona", "model"} {
			w.offer(name, made.ID, card.Name)
		}
	}
	w.pools = append(w.pools, memory.PersonaPool(w.personas[1]))
	for name, values := range map[string][]string{
		"text": {topic, "what about " + topic + "?"}, "query": {topic}, "content": {topic}, "input": {topic}, "quote": {topic},
		"session": {"s1", "s2", "care", "new"}, "scene": viewScenes, "pool": w.pools, "group": {"7", "8"}, "owner": {"owner", "user:amy"},
		"at": {"+48h"}, "repeat": {"daily", "none"},
		"role": {"user"}, "model": {"companion", "memory"}, "since": {"2020-01-01"}, "speaker": {""}, "workspace": {"a"},
	} {
		w.offer(name, values...)
	}
	for _, kind := range slices.Sorted(maps.Keys(planters)) {
		for i := range 9 {
			s := secret{owner: "owner", pool: w.pools[i%len(w.pools)], scene: "main", session: w.pick("s1", "s2"), reviewed: true}
			if i >= len(w.pools) { // the first in each pool is hidden by nothing else
				s.owner, s.scene, s.reviewed = w.pick("owner", "owner", "owner", "user:amy"), w.pick(viewScenes...), !w.chance(3)
				s.labels = memory.Labels(w.below(3))
			}
			if s.owner != "owner" {
				s.pool = ""
			}
			w.plant(kind, s)
		}
	}
	w.is.NoErr(w.app.Flush(t.Context()))
	w.prompts = w.upstream.Calls()
	return w
}

func (w *viewWorld) randomView() memory.View {
	v := memory.View{Scope: memory.Scope{Owner: "owner", Pool: w.pick(w.pools...)}, Scene: w.pick(viewScenes...),
		Deny: memory.Labels(w.below(4)), Unreviewed: w.chance(2)}
	if w.chance(2) {
		v.Scenes = []string{w.pick(viewScenes...)}
	}
	if w.chance(2) {
		v.Pools = []string{w.pick(w.pools...)}
	}
	if w.chance(4) {
		v.Persona = w.pick(w.personas...)
	}
	return v
}

// respond is a model that calls the tool that it is told to, if that is offered, and never repeats a secret.
func (w *viewWorld) respond(req *model.Request) modeltest.Reply {
	for _, tool := range req.Tools {
		if tool.Name == w.tool.Load() && req.Messages[len(req.Messages)-1].Role == model.User {
			arguments, _ := json.Marshal(w.arguments(tool.Parameters))
			return modeltest.Call(tool.Name, string(arguments))
		}
	}
	return modeltest.Say("ok")
}

func (w *viewWorld) arguments(schema any) any {
	data, _ := json.Marshal(schema)
	ref := new(openapi3.SchemaRef)
	if err := json.Unmarshal(data, ref); err != nil {
		w.t.Error(err)
	}
	return w.draw(ref, "", 2)
}

// A caller bears one token.
type caller struct {
	*viewWorld
	bearer *served
	view   memory.View // all that it may read
	user   string      // whom it names
}

// check looks at an answer, and at what the model has been sent since the last one.
func (c caller) check(asked, answer string) {
	bodies := c.upstream.Bodies()
	for _, word := range marker.FindAllString(answer+strings.Join(bodies[c.prompts:], ""), -1) {
		s := c.secrets[word]
		if c.done[s.kind] = true; !s.seenBy(c.view) {
			c.t.Fatalf("the view %+v\nread %+v\nthrough %s\nwhich answered %.2000s", c.view, s, asked, answer)
		}
	}
	c.prompts = len(bodies)
}

// tryRoute calls a route until it has succeeded a few times. Requests get plainer as they go on failing.
func (c caller) tryRoute(pattern string, route *routers.Route) {
	op := route.Operation
	tries, wanted := 30, 4
	if !strings.HasPrefix(op.Description, "Any token") || op.RequestBody == nil && len(op.Parameters) < 2 {
		tries = 1
	} else if route.Method == http.MethodGet {
		wanted = 12
	} else if op.RequestBody == nil {
		wanted = 1 // it may use up what it is given
	}
	for try := 0; try < tries && wanted > 0; try++ {
		path, query, header, body := route.Path, url.Values{}, http.Header{}, ""
		for _, ref := range op.Parameters {
			switch p, value := ref.Value, c.parameter(route.Path, ref.Value); {
			case p.In == openapi3.ParameterInPath:
				path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(cmp.Or(value, "-")), 1)
			case c.chance(2):
			case p.In == openapi3.ParameterInHeader:
				header.Set(p.Name, value)
			default:
				query.Set(p.Name, value)
			}
		}
		if op.RequestBody != nil {
			body = quoted(c.t, c.draw(cmp.Or(op.RequestBody.Value.Content.Get("application/json"), &openapi3.MediaType{}).Schema, "", 3+try/4))
		}
		if c.send(route.Method, path+"?"+query.Encode(), header, body) {
			c.done[pattern] = true
			wanted--
		}
	}
}

// send makes a request, checks what came of it, and reports whether it succeeded.
func (c caller) send(method, path string, header http.Header, body string) bool {
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	c.is.NoErr(err)
	req.Header = header
	header.Set("Authorization", "Bearer "+c.bearer.token)
	header.Set("Content-Type", "application/json")
	header.Set(server.UserHeader, c.user)
	res, err := unredirected.Do(req)
	c.is.NoErr(err)
	defer res.Body.Close()
	var answer []byte
	if method != http.MethodGet || !strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream") { // that would never end
		answer, err = io.ReadAll(res.Body)
		c.is.NoErr(err)
	}
	asked := fmt.Sprint(method, " ", path, " ", header.Get("X-Companion-Session"), " ", body)
	if c.check(asked, fmt.Sprint(res.Header)+string(answer)); res.StatusCode == http.StatusInternalServerError {
		c.t.Fatalf("%s: %s", asked, answer)
	}
	return res.StatusCode < http.StatusBadRequest
}

// tryChatTools has the model call each tool that it has ever been offered, as each persona.
func (c caller) tryChatTools() {
	defer c.tool.Store("")
	offered := map[string]bool{}
	for _, req := range c.upstream.Requests() {
		for _, tool := range req.Tools {
			offered[tool.Name] = true
		}
	}
	c.is.True(len(offered) > 1)
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		c.tool.Store(name)
		for _, id := range c.personas[:2] {
			c.send(http.MethodPost, "/v1/turn", http.Header{}, quoted(c.t, map[string]string{"text": topic, "persona": id, "session": c.text("session")}))
		}
	}
}

// tryMCP calls each tool and reads each resource that the server lists.
func (c caller) tryMCP() {
	ctx := c.t.Context()
	session, err := c.bearer.mcp(c.user)
	c.is.NoErr(err)
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		c.is.NoErr(err)
		for range 6 {
			call := &sdk.CallToolParams{Name: tool.Name, Arguments: c.arguments(tool.InputSchema)}
			result, err := session.CallTool(ctx, call)
			c.check("MCP "+quoted(c.t, call), quoted(c.t, result)+fmt.Sprint(err))
			c.done["POST /mcp"] = c.done["POST /mcp"] || err == nil && !result.IsError
		}
	}
	for resource, err := range session.Resources(ctx, nil) {
		c.is.NoErr(err)
		result, err := session.ReadResource(ctx, &sdk.ReadResourceParams{URI: resource.URI})
		c.check("MCP "+resource.URI, quoted(c.t, result)+fmt.Sprint(err))
	}
}
