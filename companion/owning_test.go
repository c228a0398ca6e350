package companion_test

import (
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestACorrectedMemoryThatAReplyReliedOnIsOwnedUpToOnce(t *testing.T) {
	for _, c := range []struct {
		wrong, reply, right, action string
		owed                        bool
	}{
		{"Her sister lives in Lisbon", "Fly to Lisbon, then.", "Her sister lives in Porto", "correct", true},
		{"Her sister lives in Lisbon", "Say hello to your sister.", "Her sister lives in Porto", "correct", false},
		{"Her sister lives in Lisbon", "Fly to Lisbon, then.", "Her sister lives in Porto", "update", false},
		{"姐姐住在成都", "那就买去成都的票吧", "姐姐住在重庆", "correct", true},
	} {
		w := newWorld(t, companion.Options{})
		old := w.learn(c.wrong, kind(memory.Fact, c.wrong))
		w.chat(companion.Input{Session: "a", Text: "I want to see my sister"}, modeltest.Say(c.reply))
		w.pass(time.Hour)
		w.chat(companion.Input{Session: "a", Text: c.right}, modeltest.Call("change_memory",
			`{"action":"`+c.action+`","quote":"`+c.right+`","text":"`+c.right+`","about":["`+old.ID+`"]}`))
		w.restart()
		w.chat(companion.Input{Text: "hello all", Group: &companion.Group{ID: "7"}})
		lacks(t, w.prompt(), c.reply)
		if prompt := w.say("b", "good evening"); c.owed {
			has(t, prompt, "admit it", c.reply, "corrected to")
		} else {
			lacks(t, prompt, "admit it")
		}
		lacks(t, w.say("c", "good night"), "admit it")
	}
}

func TestAHostSetsAReminderInTheUsersZone(t *testing.T) {
	zone, _ := time.LoadLocation("America/New_York")
	w := newWorld(t, companion.Options{Zone: zone, Reaches: func(string) bool { return true }})
	turn, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Text: "wake me on Monday at seven", Agent: true})
	w.is.NoErr(err)
	text, err := w.RunTool(t.Context(), turn, model.ToolCall{Name: "set_reminder", Arguments: `{"text":"get up","at":"2026-03-09T11:00:00Z"}`})
	w.is.NoErr(err)
	has(t, text, "2026-03-09 07:00 Monday", "Tell the user this day and time") // the clocks change in between
}
