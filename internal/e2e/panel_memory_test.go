//go:build integration

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	engine "github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// newQuietCompanion has a model, and asks it nothing unbidden.
func newQuietCompanion(t *testing.T, upstream *modeltest.Server) *companion {
	c := newCompanion(t, upstream.URL)
	c.run("config", "set", "review.batch", "0")
	c.run("config", "set", "diary", "false")
	return c
}

func TestPanelFindsEditsAndForgetsWithVectorsOn(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	c := newQuietCompanion(t, upstream)
	c.env = append(c.env, "COMPANION_EMBED_URL="+upstream.URL, "COMPANION_EMBED_MODEL=vectors")
	c.serve()
	c.browse("memory.mjs", object{})
	export := c.run("export")
	is.True(!strings.Contains(export, "苏州") && !strings.Contains(export, "杭州")) // with the earlier fact, as was asked
	is.True(strings.Contains(export, "I drink coffee every morning"))           // retiring a memory erases nothing
}

func TestPanelEditsAReview(t *testing.T) {
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		ops := []object{}
		for _, op := range []object{
			{"summary": "The user plays the cello", "quote": "I play the cello"},
			{"summary": "The user keeps bees", "quote": "I keep bees"},
			{"summary": "The user lives in York", "quote": "I live in York", "attribute": "home city"},
		} {
			if _, news, _ := strings.Cut(req.Messages[len(req.Messages)-1].Content(), "NEW MESSAGES"); strings.Contains(news, op["quote"].(string)) {
				ops = append(ops, op)
			}
		}
		answer, _ := json.Marshal(object{"ops": ops}) // strings always marshal
		return modeltest.Say(string(answer))
	})
	c := newQuietCompanion(t, upstream)
	c.serve()
	c.browse("review.mjs", object{})
}

func TestPanelKeepsCardsAndBooks(t *testing.T) {
	c := newQuietCompanion(t, modeltest.NewServer(t))
	c.serve()
	c.browse("personas.mjs", object{})
}

// The owner's midnight is not the server's, nor the browser's.
func TestPanelShowsALifeAcrossMidnight(t *testing.T) {
	is, ctx, view := is.New(t), t.Context(), panelOwner.View()
	c := newQuietCompanion(t, modeltest.NewServer(t))
	zone, err := time.LoadLocation("Asia/Shanghai")
	is.NoErr(err)
	year, month, day := time.Now().In(zone).AddDate(0, 0, -3).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	clock := midnight.Add(-time.Hour)
	now := func() time.Time { return clock.UTC() }
	store, err := memory.Open(ctx, filepath.Join(c.data, "companion.db"), &memory.Options{Now: now})
	is.NoErr(err)
	is.NoErr(store.SetOwner(ctx, view, memory.Owner{Language: "en", Zone: zone.String()}))
	chat, writer := modeltest.NewModel(), modeltest.NewModel()
	chat.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say("Tell me more.") })
	writer.Push(modeltest.Say(`{"diary":"The bread rose, and they were happy."}`), modeltest.Say(`{"diary":"We stayed up for a comet."}`))
	e := engine.New(chat, store, &engine.Options{Now: now})
	for i, text := range []string{"Good news, the bread has risen and I'm so happy!", "Thank you for staying up to watch the comet with me."} {
		clock = midnight.Add(time.Duration(10*i-5) * time.Minute)
		_, err := e.Chat(ctx, engine.Input{Scope: panelOwner, Session: "late", Text: text}, nil)
		is.NoErr(err)
		is.NoErr(e.Flush(ctx))
	}
	clock = midnight.Add(36 * time.Hour)
	scheduler := care.New(store, writer, &care.Options{Now: now})
	is.NoErr(scheduler.Step(ctx))
	is.NoErr(store.Close())
	c.serve()
	const shown = "Jan 2, 2006"
	c.browse("life.mjs", object{"before": midnight.AddDate(0, 0, -1).Format(shown), "after": midnight.Format(shown)})
}
