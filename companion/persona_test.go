package companion_test

import (
	"testing"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func TestThePersonasSettingsAreSentAndTheClientsWin(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.create(persona.Card{Name: "Ada", Model: persona.ModelSettings{Name: "big", Temperature: new(0.0), TopP: new(0.5), Effort: "high", MaxTokens: 99}})
	in := request(user("hi"))
	in.Request.Model = "Ada"
	w.chat(in)
	got := *w.model.Last()
	got.Messages = nil
	w.is.Equal(got, model.Request{Model: "big", Temperature: new(0.0), TopP: new(0.5), Effort: model.EffortHigh, MaxTokens: 99})

	in.Request.Temperature, in.Request.MaxTokens, in.Request.Effort = new(1.5), 7, model.EffortLow
	in.Request.Extra = model.Extra{"seed": []byte("3")}
	w.chat(in)
	got = *w.model.Last()
	got.Messages = nil
	w.is.Equal(got, model.Request{Model: "big", Temperature: new(1.5), TopP: new(0.5), Effort: model.EffortLow, MaxTokens: 7, Extra: in.Request.Extra})
	w.is.Equal(in.Request.Messages, []model.Message{user("hi")}) // the client's request is not changed

	w.say("", "hi")
	w.is.Equal(w.model.Last().Effort, model.EffortNone) // nobody asked for thinking
}

func TestAPersonaThatDoesNotStreamDeliversWhole(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.model.Push(modeltest.Reply{Chunks: []string{"一", "二"}})
	var pieces []string
	_, err := w.Chat(t.Context(), companion.Input{Scope: lin, Text: "hi", Persona: &persona.Card{Name: "Ada", Model: persona.ModelSettings{Stream: new(false)}}},
		func(d model.Delta) error { pieces = append(pieces, d.Text); return nil })
	w.is.NoErr(err)
	w.is.Equal(pieces, []string{"一二"})
}

func TestThereIsOneSystemMessageAndItComesFirst(t *testing.T) {
	w := newWorld(t, companion.Options{})
	for mode, want := range map[persona.SystemMode][2]bool{persona.AppendSystem: {true, true}, persona.ReplaceSystem: {false, true}, persona.KeepSystem: {true, false}} {
		in := request(system("Client one."), system("Client two."), user("a"), assistant("b"), system("A note."), user("c"), system("Stay in character."))
		in.Persona = &persona.Card{Name: "Ada", SystemMode: mode}
		w.chat(in)
		var roles []model.Role
		for _, m := range w.model.Last().Messages {
			roles = append(roles, m.Role)
		}
		w.is.Equal(roles, []model.Role{model.System, model.User, model.Assistant, model.User})
		for i, check := range []string{"Client one.\n\nClient two.", "You are Ada"} {
			if want[i] {
				has(t, w.system(), check)
			} else {
				lacks(t, w.system(), check)
			}
		}
		has(t, w.tail(), "A note.", "Stay in character.")
	}
}

func TestNoPersonaLeavesTheRequestUntouched(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.is.NoErr(w.shelf().Select(t.Context(), "s", catalog.None))
	in := request(user("a"), system("late"), user("我对花生过敏"))
	in.Session = "s"
	w.chat(in)
	w.is.Equal(w.model.Last(), in.Request)
	w.is.Equal(w.texts(lin), nil)
}

func TestTheMemoryPersonaOnlyRecallsAndRecords(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("I work as a nurse", kind(memory.Profile, "Prefers short answers"))
	w.learn("My cat is called Miso", kind(memory.Fact, "The user's cat is called Miso"))
	in := request(system("You are a pirate."), user("Thanks! What is my cat called?"))
	in.Request.Model = "memory"
	w.chat(in, modeltest.Say("Arr, Miso."))
	has(t, w.system(), "You are a pirate.\n\nAbove any role", "What you know of the user", "Miso", "short answers")
	lacks(t, w.tail(), "Now:", "mood")
	w.is.Equal(w.texts(lin)[3], "Arr, Miso.")
}

func TestPersonasShareFactsButNotTheirOwnWords(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(companion.Input{Persona: &persona.Card{Name: "Ada"}, Text: "My cello exam is in June"}, modeltest.Say("I promise to ask about the cello exam."))
	w.chat(companion.Input{Persona: &persona.Card{Name: "Bo"}, Text: "When is my cello exam?"})
	has(t, w.prompt(), "June")
	lacks(t, w.prompt(), "promise")
}

func TestPrivateMemoryAndFictionStayWithTheirPersona(t *testing.T) {
	for _, card := range []*persona.Card{{Name: "Ada", PrivateMemory: true}, {Name: "Ada", Fiction: true}} {
		w, everything := newWorld(t, companion.Options{}), lin.Everything()
		w.say("a", "My dragon tattoo is green")
		w.chat(companion.Input{View: &everything, Persona: card, Session: "b", Text: "My dragon is called Ember"})
		lacks(t, w.prompt(), "tattoo")
		w.chat(companion.Input{Persona: card, Session: "c", Text: "What is my dragon called?"})
		has(t, w.prompt(), "Ember")
		w.chat(companion.Input{View: &everything, Session: "d", Text: "What is my dragon called?"})
		lacks(t, w.prompt(), "Ember")
		for m := range w.store.Messages(t.Context(), everything, memory.MessageQuery{Session: "b"}) {
			w.is.Equal(m.Fiction, card.Fiction)
		}
	}
}

func TestAViewBoundsThePrompt(t *testing.T) {
	w := newWorld(t, companion.Options{})
	m := w.learn("我在偷偷找工作", kind(memory.Profile, "小林在偷偷找工作"))
	w.apply(memory.Op{Op: memory.OpLabel, ID: m.ID, Content: memory.Content{Labels: memory.Work}})
	has(t, w.say("s", "找工作好难，明天还有面试"), "偷偷")
	w.chat(companion.Input{View: &memory.View{Scope: lin, Scene: "pet", Deny: memory.Work}, Session: "s", Text: "找工作的事怎么样了"})
	lacks(t, w.prompt(), "偷偷", "面试")
}

func TestAnEditAppliesFromTheNextTurn(t *testing.T) {
	w := newWorld(t, companion.Options{})
	p := w.create(persona.Card{Name: "Ada", Style: "terse"})
	w.chat(companion.Input{PersonaName: "Ada", Text: "hi"})
	_, err := w.shelf().Update(t.Context(), "Ada", p.Version, &persona.Card{Name: "Ada", Style: "flowery"})
	w.is.NoErr(err)
	w.chat(companion.Input{PersonaName: "Ada", Text: "hi"})
	has(t, w.system(), "flowery")
}

func TestANewChatOpensWithTheGreeting(t *testing.T) {
	w, in := newWorld(t, companion.Options{Language: "zh"}), companion.Input{Scope: lin}
	greeting, err := w.Greet(t.Context(), in)
	w.is.NoErr(err)
	has(t, greeting, "我是小曦")
	w.restart()
	w.say("", "你好")
	w.is.Equal(w.model.Last().Messages[1], assistant(greeting))
	w.is.Equal(w.texts(lin), []string{"你好", "ok"})
	greeting, err = w.Greet(t.Context(), in)
	w.is.NoErr(err)
	w.is.Equal(greeting, "")
}
