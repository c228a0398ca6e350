//go:build integration

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var (
	shots    = flag.String("shots", "", "a folder for screenshots of every page of the panel")
	messages = flag.Int("messages", 2000, "how many messages the panel's lists are tried with")
)

// markup would run or fetch something if a page ever parsed it as HTML.
const markup = `<img id="planted" src="/planted.png" onerror="document.title='planted'">`

// browse runs a script of testdata/panel in Chromium, starting from a fresh sign-in link.
func (c *companion) browse(script string, settings object) {
	c.t.Helper()
	settings["link"] = regexp.MustCompile(`http\S+`).FindString(c.run("panel"))
	data, err := json.Marshal(settings)
	is.New(c.t).NoErr(err)
	env := cleanEnv(c.t, "CHROMIUM="+need(c.t, "CHROMIUM"), "TOOLS="+need(c.t, "COMPANION_TEST_PANEL"))
	browser := start(c.t, "", env, "node", filepath.Join("testdata", "panel", script), string(data))
	<-browser.exited // each of its steps has a deadline
	if !browser.cmd.ProcessState.Success() {
		c.t.FailNow()
	}
	c.t.Log(browser.said())
}

// panelModel chats, and reviews two things that the walk says.
func panelModel(req *model.Request) modeltest.Reply {
	last := req.Messages[len(req.Messages)-1].Content()
	if req.JSON != nil && req.JSON.Name == "review" {
		ops := []object{}
		for quote, summary := range map[string]string{"My cat is called Mochi": "The user's cat is called Mochi", "I play the cello": "The user plays the cello"} {
			if strings.Contains(last, quote) {
				ops = append(ops, object{"summary": summary, "quote": quote})
			}
		}
		answer, _ := json.Marshal(object{"ops": ops}) // strings always marshal
		return modeltest.Say(string(answer))
	}
	switch {
	case strings.Contains(last, "Break now"):
		return modeltest.Reply{Text: "Half an ans", Cut: true}
	case strings.Contains(last, "Take your time"):
		return modeltest.Reply{Chunks: []string{"Let me think. ", "Never sent."}, Hold: make(chan struct{})}
	case strings.Contains(last, "Show me markup"):
		return modeltest.Say(markup + "\n\n![a picture](/planted.png) [a link](javascript:alert(1))")
	}
	return modeltest.Reply{Chunks: []string{"That is **lov", "ely**."}}
}

func TestPanelWalk(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	upstream.Respond(panelModel)
	c := newCompanion(t, "")
	c.run("config", "set", "review.batch", "0")
	c.run("config", "set", "review.confirm", "all")
	c.serve()
	const key = "sk-typed-into-the-panel"
	c.browse("walk.mjs", object{"model": upstream.URL, "key": key, "markup": markup})

	// What the page showed is what was stored.
	settings, err := os.ReadFile(filepath.Join(c.data, "config.json"))
	is.NoErr(err)
	export := c.run("export")
	is.True(!strings.Contains(string(settings)+export, key))
	is.True(strings.Contains(export, "The user plays the cello"))
	is.True(!strings.Contains(export, "Mochi")) // forgotten
	is.Equal(c.run("config", "get", "review.workers"), "5")
	is.True(strings.Contains(c.run("persona", "show", "juniper", "--json"), `"kept_by_the_editor"`)) // an edit keeps fields that the panel does not know
}

// Every page passes axe and fits its window: one language light and wide, the other dark and narrow.
func TestPanelPages(t *testing.T) {
	for language, look := range map[string]object{"en": {"scheme": "light", "width": 1280}, "zh": {"scheme": "dark", "width": 390}} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			c := newCompanion(t, "")
			question := liveAWeek(t, filepath.Join(c.data, "companion.db"), language)
			c.run("config", "set", "review.batch", "0")
			c.run("config", "set", "diary", "false")
			c.serve()
			upstream := modeltest.NewServer(t)
			upstream.Respond(func(req *model.Request) modeltest.Reply {
				if req.Model == "refusing" {
					return modeltest.Fail(404, "no such model")
				}
				return sampleReview(language)
			})
			c.browse("tour.mjs", object{"language": language, "look": look, "model": upstream.URL, "question": question, "shots": *shots})
		})
	}
}

func TestPanelLongLists(t *testing.T) {
	is, ctx, c := is.New(t), t.Context(), newCompanion(t, "")
	store, err := memory.Open(ctx, filepath.Join(c.data, "companion.db"), nil)
	is.NoErr(err)
	said, began := make([]memory.Message, *messages), time.Now().Add(-time.Duration(*messages)*time.Minute)
	for i := range said {
		said[i] = memory.Message{ID: strconv.Itoa(i), Session: fmt.Sprint("talk ", i/(*messages/20)), Time: began.Add(time.Duration(i) * time.Minute),
			Text: fmt.Sprintf("Note %d is about tea. 第 %d 条说的是茶。", i, i)}
	}
	_, err = store.Append(ctx, panelOwner.View(), said...)
	is.NoErr(err)
	var plan memory.Plan
	for i := 0; i < len(said); i += 20 {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpAdd, Content: memory.Content{Summary: fmt.Sprintf("Note %d is about tea", i),
			Evidence: []memory.Evidence{{Message: said[i].ID, Session: said[i].Session, Quote: said[i].Text}}}})
		if len(plan.Ops) == 50 {
			_, err = store.Apply(ctx, panelOwner.View(), plan)
			is.NoErr(err)
			plan.Ops = nil
		}
	}
	is.NoErr(store.Close())
	c.serve()
	c.browse("lists.mjs", object{})
}
