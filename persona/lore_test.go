package persona_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/persona"
)

type entries = []persona.Entry

func keys(list string) []string { return strings.Split(list, ",") }

// fired returns the names of the entries that the history triggers.
func fired(book persona.Book, seed uint64, history ...string) string {
	r := persona.NewRenderer(&persona.Card{Name: "Ada"}, book)
	return strings.Join(r.Turn(persona.Env{User: "Mei", Seed: seed}, chat(history...)).Lore, " ")
}

func TestWhenAnEntryFires(t *testing.T) {
	for name, c := range map[string]struct {
		entry       persona.Entry
		hit, missed string // messages are separated by |
	}{
		"Chinese inside a sentence": {persona.Entry{Keys: keys("猫,灯塔"), WholeWords: true}, "我家猫a很胖", "我家狗很胖"},
		"case and width fold":       {persona.Entry{Keys: keys("Café,nasa")}, "ＮＡＳＡ", "nas a"},
		"case-sensitive":            {persona.Entry{Keys: keys("Rose"), CaseSensitive: true}, "hi Rose", "a rose"},
		"whole words":               {persona.Entry{Keys: keys("king"), WholeWords: true}, "liking 的king吗", "liking kings"},
		"blank key":                 {persona.Entry{Keys: keys(" ,x1")}, "x1", "a b"},
		"two messages deep":         {persona.Entry{Keys: keys("moon")}, "moon|b", "moon|b|c"},
		"own depth":                 {persona.Entry{Keys: keys("moon"), ScanDepth: new(3)}, "moon|b|c", "moon|b|c|d"},
		"speaker names":             {persona.Entry{Keys: keys("Ada:")}, "a|b", "b"},
		"macro in a key":            {persona.Entry{Keys: keys("dear {{char}}")}, "Dear ada", "dear Bob"},
		"any secondary":             {persona.Entry{Keys: keys("moon"), SecondaryKeys: keys("red,blue")}, "red|moon", "moon"},
		"all secondary":             {persona.Entry{Keys: keys("moon"), SecondaryKeys: keys("red,blue"), Logic: persona.AllKeys}, "red blue moon", "red moon"},
		"not all secondary":         {persona.Entry{Keys: keys("moon"), SecondaryKeys: keys("red,blue"), Logic: persona.NotAllKeys}, "red moon", "red blue moon"},
		"no secondary":              {persona.Entry{Keys: keys("moon"), SecondaryKeys: keys("red,blue"), Logic: persona.NoKey}, "moon", "red moon"},
		"pattern":                   {persona.Entry{Keys: []string{`/dragons?\b|\u9f99/i`}}, "有龙", "dragonfly"},
		"only slashes make one":     {persona.Entry{Keys: []string{"a.c", "/(?<=a)b/"}}, "a.c", "abc /(?<=a)b/"},
		"delay":                     {persona.Entry{Keys: keys("moon"), Delay: 3}, "a|b|moon", "moon"},
		"sticky":                    {persona.Entry{Keys: keys("moon"), Sticky: 4}, "moon|b|c|d|e", "moon|b|c|d|e|f|g"},
		"cooldown":                  {persona.Entry{Keys: keys("moon"), Cooldown: 2}, "moon|b|moon|d|moon", "moon|b|moon"},
		"decorators":                {persona.Entry{Keys: keys("moon"), Content: "@@nope\n@@@exclude_keys red\n@@@dont_activate\n"}, "moon", "red moon"},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			c.entry.Name, c.entry.Content = "hit", c.entry.Content+"lore"
			is.Equal(fired(persona.Book{Entries: entries{c.entry}}, 0, strings.Split(c.hit, "|")...), "hit")
			is.Equal(fired(persona.Book{Entries: entries{c.entry}}, 0, strings.Split(c.missed, "|")...), "")
		})
	}
}

func TestOrderAndPlaces(t *testing.T) {
	is, k := is.New(t), keys("moon,moo")
	r := persona.NewRenderer(&persona.Card{Name: "Ada", System: "CARD", Books: []persona.Book{{Entries: entries{
		{Keys: k, Content: "second", Order: 9},
		{Keys: k, Content: "first", Order: 1},
		{Keys: k, Content: "@@depth 0\r\n@@role user\r\nlast"},
		{Keys: k, Content: "never", Disabled: true, Constant: true},
		{Content: "@@activate\nbehind"},
		{Constant: true, Content: "ahead", Place: persona.BeforeCharacter},
	}}}})
	is.Equal(r.Stable(persona.Env{}, "").System, "ahead\n\nCARD\n\nbehind")
	is.Equal(r.Turn(persona.Env{}, chat("moon moon")).Wrap("U"), "[Background that you know]\nfirst\n\nsecond\n\nU\n\nlast")
}

func TestBudget(t *testing.T) {
	is, k, text := is.New(t), keys("月"), strings.Repeat("字", 400)
	book := persona.Book{Entries: entries{
		{Name: "low", Keys: k, Content: text, Order: 1},
		{Name: "high", Keys: k, Content: text, Order: 3},
		{Name: "urgent", Keys: k, Content: text, Order: 0, Priority: new(9)},
	}}
	shared := persona.NewRenderer(&persona.Card{LoreBudget: 1024}, book)
	is.Equal(shared.Turn(persona.Env{}, chat("月")).Lore, []string{"urgent", "high"})
	book.TokenBudget = 1200
	is.Equal(fired(book, 0, "月"), "urgent low high") // the book's own budget wins
	book.Entries = append(book.Entries, persona.Entry{Constant: true, Content: text + text})
	is.Equal(fired(book, 0, "月"), "urgent") // constants are paid first
	is.Equal(persona.NewRenderer(&persona.Card{}, book).Turn(persona.Env{}, chat("月")).LoreDropped, 2)
}

func TestConstantsLeaveRoomForKeyedEntries(t *testing.T) {
	is := is.New(t)
	for _, place := range []string{"0", "4"} {
		world := `"entries":{"0":{"uid":0,"constant":true,"position":` + place + `,"content":"` + strings.Repeat("字", 6000) + `"},
			"1":{"key":["月"],"content":"` + strings.Repeat("亮", 1500) + `"}}}`
		file := read(t, "{"+world)
		is.True(strings.Contains(fired(*file.Book, 0, "月"), "月"))
		is.True(!strings.Contains(strings.Join(file.Warnings, ""), "budget"))

		file = read(t, `{"token_budget":6500,`+world)
		is.True(strings.Contains(strings.Join(file.Warnings, ""), "1 world book entries can never be used"))
		is.Equal(persona.NewRenderer(&persona.Card{}, *file.Book).Turn(persona.Env{}, chat("月")).LoreDropped, 1)
	}
}

func TestRecursion(t *testing.T) {
	is := is.New(t)
	book := persona.Book{Entries: entries{
		{Name: "a", Keys: keys("moon"), Content: "tide {{hidden_key:salt}} {{// reef}}"},
		{Name: "b", Keys: keys("tide"), Content: "moon boat", PreventRecursion: true},
		{Name: "c", Keys: keys("salt"), Content: "x"},
		{Name: "d", Keys: keys("boat,reef"), Content: "x"},
		{Name: "e", Keys: keys("tide"), Content: "x", ExcludeRecursion: true},
		{Name: "f", Keys: keys("moon"), Content: "x", OnlyRecursion: true},
	}}
	is.Equal(fired(book, 0, "moon"), "a")
	book.Recursive = true
	is.Equal(fired(book, 0, "moon"), "a b c f")
}

func TestChanceAndGroups(t *testing.T) {
	is, k := is.New(t), keys("moon")
	book := persona.Book{Entries: entries{
		{Name: "rare", Keys: k, Content: "x", Probability: new(20)},
		{Name: "never", Keys: k, Content: "x", Probability: new(0)},
		{Name: "heavy", Keys: k, Content: "x", Group: "g", GroupWeight: 300},
		{Name: "light", Keys: k, Content: "x", Group: "g"},
		{Name: "loser", Keys: k, Content: "x", Group: "h", GroupOverride: true, Order: 1},
		{Name: "winner", Keys: k, Content: "x", Group: "h", GroupOverride: true, Order: 2},
	}}
	counts := map[string]int{}
	for seed := range uint64(1000) {
		for name := range strings.FieldsSeq(fired(book, seed, "moon")) {
			counts[name]++
		}
	}
	is.True(150 < counts["rare"] && counts["rare"] < 250)
	is.True(700 < counts["heavy"] && counts["heavy"] < 800)
	is.Equal(counts["heavy"]+counts["light"], 1000)
	is.Equal([]int{counts["never"], counts["loser"], counts["winner"]}, []int{0, 0, 1000})
}
