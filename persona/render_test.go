package persona_test

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/persona"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var noon = time.Date(2026, 5, 2, 12, 30, 0, 0, time.FixedZone("CST", 8*3600))

// chat returns a history that ends with a user message.
func chat(texts ...string) []persona.Message {
	history := make([]persona.Message, len(texts))
	for i, text := range texts {
		history[i] = persona.Message{Role: persona.Assistant, Text: text}
		if (len(texts)-i)%2 == 1 {
			history[i].Role = persona.User
		}
	}
	return history
}

func TestDefaultPrompts(t *testing.T) {
	for _, language := range []string{"en", "zh"} {
		is, card, path := is.New(t), persona.Default(language), "testdata/default-"+language+".txt"
		is.NoErr(card.Validate())
		r := persona.NewRenderer(card)
		got := r.Stable(persona.Env{}, "").System + "\n\n" + r.Greeting(persona.Env{}) + "\n"
		if *update {
			is.NoErr(os.WriteFile(path, []byte(got), 0o600))
		}
		want, err := os.ReadFile(path)
		is.NoErr(err)
		is.Equal(got, string(want))
	}
}

func TestTemplates(t *testing.T) {
	r := persona.NewRenderer(&persona.Card{
		Name: "林夏", Nickname: "夏夏", Variables: map[string]string{"City": "厦门", "loop": "{{user}} {city}", "心情": "好"},
	})
	env := persona.Env{User: "{{char}}", Now: noon, Vars: map[string]string{"Room": "阳台"}}
	for template, want := range map[string]string{
		"{{char}} {char} {{ CHAR }} <BOT> <char>":       "夏夏 夏夏 夏夏 夏夏 夏夏",
		"{{user}} <USER>":                               "{{char}} {{char}}",
		"{city}{{心情}}{room}":                            "厦门好阳台",
		"{{loop}}":                                      "{{user}} {city}",
		"{{date}} {time} {{weekday}}":                   "2026-05-02 12:30 星期六",
		`{"a":{"b":1}} {{nope}} {nope} {} {{ <b> }} {`:  `{"a":{"b":1}} {{nope}} {nope} {} {{ <b> }} {`,
		`{"name":"{{char}}"}`:                           `{"name":"夏夏"}`,
		"{{setvar::city::x}} {{nope {char}":             "{{setvar::city::x}} {{nope 夏夏",
		"a{{// x}}{{comment: y}}{{hidden_key:z}}b":      "ab",
		`{{reverse:上海}} {{pick:a\,b}} {{roll:d1}}`:      "海上 a,b 1",
		"{{random:{{char}},{{char}}}} {{random::x::x}}": "夏夏 x",
		"{{roll:d0}} {{roll:3d1}}":                      "{{roll:d0}} 3",
	} {
		if got := r.Expand(env, template); got != want {
			t.Errorf("%s\n got %s\nwant %s", template, got, want)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	r := persona.NewRenderer(&persona.Card{Variables: map[string]string{"v": strings.Repeat("x", 1<<20)}})
	is.New(t).True(len(r.Expand(persona.Env{}, strings.Repeat("{v}", 100_000))) < 20<<20)
}

func TestStablePartKeepsItsBytes(t *testing.T) {
	is := is.New(t)
	r := persona.NewRenderer(&persona.Card{
		Name: "Ada", Background: "It is {{time}}. Mood {{random:a,b,c,d,e}} {{roll:d1000}} {{input}}",
		Injections:  []persona.Injection{{Text: "Today is {date}."}, {Role: persona.Assistant, Text: "{{roll:d1000}}"}},
		Books:       []persona.Book{{Entries: []persona.Entry{{Constant: true, Content: "{{roll:d1000}}"}}}},
		PostHistory: "{{roll:d1000}} {{pick:a,b,c,d,e}}",
	})
	first := r.Stable(persona.Env{Session: "s", Now: noon}, "host")
	afters, picks := map[string]bool{}, map[byte]bool{}
	for turn := range 50 {
		env := persona.Env{Session: "s", Now: noon.Add(time.Duration(turn) * 7 * time.Hour), Seed: uint64(turn)}
		is.Equal(r.Stable(env, "host"), first)
		part := r.Turn(env, chat("hi"))
		is.Equal(part.Before, "[current date] "+env.Now.Format(time.DateOnly)+"\n[current time] "+env.Now.Format("15:04"))
		afters[part.After], picks[part.After[len(part.After)-1]] = true, true
	}
	is.True(strings.Contains(first.System, "It is [current time]."))
	is.True(len(afters) > 40) // dice are thrown anew in the part that may change
	is.Equal(len(picks), 1)   // a pick holds for the session
}

func TestSystemModes(t *testing.T) {
	is := is.New(t)
	render := func(mode persona.SystemMode, client string) string {
		return persona.NewRenderer(&persona.Card{Name: "Ada", System: "Be {{char}}.", SystemMode: mode}).Stable(persona.Env{}, client).System
	}
	is.Equal(render("", "Host {{char}}"), "Host {{char}}\n\nBe Ada.") // the client's text is no template
	is.Equal(render(persona.ReplaceSystem, "Host"), "Be Ada.")
	is.Equal(render(persona.KeepSystem, "Host"), "Host")
	is.Equal(render(persona.KeepSystem, ""), "Be Ada.")

	book := persona.Book{Entries: []persona.Entry{{Constant: true, Content: "lore"}, {Keys: []string{"hi"}, Content: "lore"}}}
	r := persona.NewRenderer(persona.Memory(), book)
	is.Equal(r.Stable(persona.Env{}, "").System, "")
	is.Equal(r.Stable(persona.Env{}, " Host\n").System, " Host\n")
	is.Equal(r.Turn(persona.Env{}, chat("hi")).Wrap(" hi "), " hi ")
}

func TestCardTextInThePrompt(t *testing.T) {
	is := is.New(t)
	r := persona.NewRenderer(&persona.Card{
		Name: "Ada", System: "{{original}} Whisper.", Examples: "<START>\n{{user}}: a\n<start>\n{{char}}: b",
		Creator: "SECRET", CreatorNotes: "SECRET", CardVersion: "SECRET", Tags: []string{"SECRET"},
		PostHistory: "Stay{{original}} brief.", Note: &persona.Note{Text: "It rains.", Depth: 4},
	})
	is.Equal(r.Stable(persona.Env{}, "").System, "You are Ada. Speak as Ada, in the first person. Whisper.\n\n"+
		"Examples of your voice. These exchanges never took place:\nUser: a\n\nAda: b")
	const note = "[Note to you, not from the user]\n"
	is.Equal(r.Turn(persona.Env{}, chat("{{char}}?")).Wrap("{{char}}?"), note+"It rains.\n\n{{char}}?\n\n"+note+"Stay brief.")
}

func TestInjections(t *testing.T) {
	const note, own = "[Note to you, not from the user]\n", "[In your own words]\n"
	const system = "S\n\nExamples of your voice. These exchanges never took place:\nE"
	for name, c := range map[string]struct{ system, opening, user string }{
		"system before always":       {system: "X\n\n" + system},
		"system after always":        {system: system + "\n\nX"},
		"system replace always":      {system: "X"},
		"user before always":         {user: "X\n\nU 咖啡"},
		"user after always":          {user: "U 咖啡\n\nX"},
		"user replace always":        {user: "X"},
		"assistant before always":    {opening: "X"},
		"assistant after always":     {opening: "X"},
		"assistant replace always":   {system: "S", opening: "X"},
		"system before keywords":     {user: note + "X\n\nU 咖啡"},
		"system after keywords":      {user: "U 咖啡\n\n" + note + "X"},
		"system replace keywords":    {user: "U 咖啡\n\n[For this reply, follow this in place of your earlier instructions]\nX"},
		"user before keywords":       {user: "X\n\nU 咖啡"},
		"user after keywords":        {user: "U 咖啡\n\nX"},
		"user replace keywords":      {user: "X"},
		"assistant before keywords":  {user: own + "X\n\nU 咖啡"},
		"assistant after keywords":   {user: "U 咖啡\n\n" + own + "X"},
		"assistant replace keywords": {user: "U 咖啡\n\n[Reply with this]\nX"},
	} {
		t.Run(name, func(t *testing.T) {
			is, words := is.New(t), strings.Fields(name)
			in := persona.Injection{Text: "X", Role: persona.Role(words[0]), Position: persona.Position(words[1]), Trigger: persona.Trigger(words[2]), Keywords: []string{"", "咖啡"}}
			r := persona.NewRenderer(&persona.Card{Name: "Ada", System: "S", Examples: "E", Injections: []persona.Injection{in, {Text: "off", Disabled: true}}})
			stable, opening := r.Stable(persona.Env{}, ""), ""
			for _, m := range stable.Opening {
				opening += m.Text
			}
			is.Equal(stable.System, cmp.Or(c.system, system))
			is.Equal(opening, c.opening)
			is.Equal(r.Turn(persona.Env{}, chat("U 咖啡")).Wrap("U 咖啡"), cmp.Or(c.user, "U 咖啡"))
			if in.Trigger == persona.OnKeywords {
				is.Equal(r.Turn(persona.Env{}, chat("咖啡", "好", "茶")).Wrap("茶"), "茶") // only the newest message triggers
			}
		})
	}
}

func TestUserMessageIsNeverExpanded(t *testing.T) {
	r := persona.NewRenderer(&persona.Card{Name: "Ada", Injections: []persona.Injection{{Role: persona.User, Position: persona.Replace, Text: "{char} hears: {{input}}"}}})
	is.New(t).Equal(r.Turn(persona.Env{}, chat("{{char}} {{roll:d6}}")).Replace, "Ada hears: {{char}} {{roll:d6}}")
}

func TestTones(t *testing.T) {
	is := is.New(t)
	draw := func(probability float64) map[string]int {
		r := persona.NewRenderer(&persona.Card{Name: "Ada", ToneProbability: probability, Tones: []persona.Tone{{Text: "困", Weight: 3}, {Text: "sly"}}})
		counts := map[string]int{}
		for seed := range uint64(2000) {
			part := r.Turn(persona.Env{Seed: seed}, chat("hi"))
			is.Equal(part.Tone, r.Turn(persona.Env{Seed: seed}, chat("hi")).Tone) // one turn, one tone
			is.True(strings.HasSuffix(part.After, part.Tone))
			counts[part.Tone]++
		}
		return counts
	}
	is.Equal(draw(0)[""], 2000)
	is.Equal(draw(1)[""], 0)
	half := draw(0.5)
	is.True(650 < half["困"] && half["困"] < 850 && 180 < half["sly"] && half["sly"] < 320)
}

func TestSwitches(t *testing.T) {
	is := is.New(t)
	card := &persona.Card{Skills: map[string]bool{"*": false, "search": true}}
	is.True(card.AllowsSkill("search") && !card.AllowsSkill("shell") && new(persona.Card).AllowsSkill("shell"))
	is.True(card.UsesReplyer(true) && card.UsesPlanner(true) && !card.UsesReplyer(false) && !card.UsesPlanner(false))
	card.Replyer = new(true)
	is.True(card.UsesPlanner(false)) // the planner follows the replyer
	is.True(!persona.Memory().UsesReplyer(true))
}

func TestValidateNamesTheField(t *testing.T) {
	for want, card := range map[string]persona.Card{
		"no name":           {Name: " "},
		"control character": {Name: "a\nb"},
		"model.temperature": {Name: "a", Model: persona.ModelSettings{Temperature: new(3.0)}},
		"system_mode":       {Name: "a", SystemMode: "merge"},
		"injection 1: role": {Name: "a", Injections: []persona.Injection{{Role: "tool"}}},
		"has none":          {Name: "a", Injections: []persona.Injection{{Trigger: persona.OnKeywords}}},
		"bytes in style":    {Name: "a", Style: strings.Repeat("x", 1<<20+1)},
		"entry 2":           {Name: "a", Books: []persona.Book{{Entries: []persona.Entry{{}, {Place: "top"}}}}},
	} {
		if err := card.Validate(); !errors.Is(err, persona.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %q", err, want)
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add(`{{random:{{char}},b\,c}} {"a":{user}} <BOT>{{roll:2d6}}{{reverse:{{// x}}}}`)
	r := persona.NewRenderer(&persona.Card{Name: "Ada", Injections: []persona.Injection{{Role: persona.User, Position: persona.Replace, Text: ">{{input}}"}}})
	f.Fuzz(func(t *testing.T, text string) {
		is := is.New(t)
		is.Equal(r.Expand(persona.Env{}, text), r.Expand(persona.Env{}, text))
		if len(text) < 1<<19 {
			is.Equal(r.Turn(persona.Env{}, chat(text)).Replace, ">"+text)
		}
	})
}
