package recall_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func TestWordsFindTheirMessageFirst(t *testing.T) {
	w := newWorld(t, nil)
	w.everyday()
	for text, queries := range map[string][]string{
		"下周三要去医院复查膝盖":                  {"膝盖复查是哪天"},
		"我外婆做的粢饭糕最好吃":                  {"粢饭糕"},
		"我在用 Figma 做毕设":                {"Figma", "毕设", "ＦＩＧＭＡ"},
		"我养了一只猫，名字是团子":                 {"猫", "我的猫叫什么"},
		"记住：我对青霉素过敏":                   {"我对什么过敏"},
		"I am allergic to peanuts":     {"any allergies?", "PEANUT"},
		"We bought two kayaks":         {"did I buy a kayak"},
		"Mia nonna vive a Bari":        {"dove vive la nonna?"},
		"I have played cello for ages": {"which instrument?"},
	} {
		id := w.say(text)
		for _, query := range queries {
			if got := idsOf(w.search(query)); len(got) == 0 || got[0] != id || !strings.Contains(w.prompt(query), text) {
				t.Errorf("%s: got %v and %q, want %s first", query, got, w.prompt(query), id)
			}
		}
	}
}

func TestATranslatedMemoryIsFoundByItsQuote(t *testing.T) {
	w := newWorld(t, nil)
	id := w.remember(w.fact("Loves grandmother's fried rice cakes", "我外婆做的粢饭糕最好吃"))
	hit := find(w.search("粢饭糕"), id)
	w.Equal(hit.Quote, "我外婆做的粢饭糕最好吃")
	w.Equal(hit.Sources, []string{"m1"})
}

func TestAnAnswerIsFoundByItsQuestion(t *testing.T) {
	w := newWorld(t, nil)
	w.everyday()
	ids := w.talk("s", "hi", "Where did you spend your honeymoon?", "Lisbon, for ten days")
	hit := find(w.search("honeymoon"), ids[2])
	w.True(share(hit, recall.Neighbours) > 0.9)
	w.True(strings.Contains(w.prompt("where was my honeymoon?"), "Lisbon"))

	w.use(&recall.Options{Weights: map[string]float64{recall.Neighbours: 0}})
	w.Equal(idsOf(w.search("honeymoon")), ids[1:2])
}

func TestTheNamedSpeakerComesFirst(t *testing.T) {
	w := newWorld(t, nil)
	ids := map[string]string{}
	for _, name := range []string{"Katherine", "Omar", "阿杰"} {
		ids[name] = w.add(memory.Message{Speaker: name, SpeakerID: name, Text: "I adopted a parrot 我领养了鹦鹉"})
	}
	for query, name := range map[string]string{"What did Omar adopt?": "Omar", "What did Kath adopt?": "Katherine", "阿杰领养了什么": "阿杰"} {
		first := w.search(query)[0]
		w.Equal(idOf(first), ids[name])
		w.True(share(first, recall.Speaker) > 0.2)
	}
}

func TestADateInTheQueryPicksItsTime(t *testing.T) {
	w := newWorld(t, nil)
	summer := w.sayOn("2024-07-20", "Went hiking 去爬山了")
	march := w.sayOn("2025-03-08", "Went hiking 去爬山了")
	friday := w.sayOn("2025-07-11", "Went hiking 去爬山了")
	w.sayOn("2025-07-15", "Went hiking 去爬山了")
	for query, want := range map[string]string{"上周五爬山": friday, "hiking last Friday": friday, "hiking last summer": summer,
		"去年爬山": summer, "3月份爬山": march, "hiking on March 8": march, "上周五我干了什么": friday, "what did I do last summer?": summer} {
		for _, hits := range [][]recall.Hit{w.search(query), w.recall(recall.Query{Text: query, Asked: true}).Hits} {
			if len(hits) == 0 || idOf(hits[0]) != want || share(hits[0], recall.Time) < 0.5 {
				t.Errorf("%s: got %v, want %s first, for its time", query, idsOf(hits), want)
			}
		}
	}
	w.Equal(idOf(w.search("hiking")[0]), "m4") // among equals the newest wins
}

func TestDaysAreThoseOfTheOwnersZone(t *testing.T) {
	w := newWorld(t, nil)
	w.NoErr(w.store.SetOwner(t.Context(), w.view, memory.Owner{Zone: "America/Los_Angeles"}))
	job := w.add(memory.Message{Text: "I got the job today", Time: time.Date(2025, 6, 10, 6, 10, 0, 0, time.UTC)})
	w.add(memory.Message{Text: "The fence needs paint", Time: time.Date(2025, 6, 10, 17, 0, 0, 0, time.UTC)})
	w.clock = time.Date(2025, 6, 11, 2, 0, 0, 0, time.UTC) // still 10 June there
	result := w.recall(recall.Query{Text: "what did I tell you yesterday?"})
	w.Equal(idsOf(result.Hits), []string{job})
	w.True(strings.Contains(result.Text, "[2025-06-09]"))
}

func TestAMemoryCountsByWhenItOccurred(t *testing.T) {
	w := newWorld(t, nil)
	long := w.fact("Broke a wrist", "Years back I broke my wrist")
	long.Occurred = memory.Span{From: time.Date(2019, 1, 1, 0, 0, 0, 0, shanghai), To: time.Date(2020, 1, 1, 0, 0, 0, 0, shanghai)}
	wrist := w.remember(long)
	toe := w.remember(w.fact("Broke a toe", "I once broke my toe"))
	soon := w.fact("Has a dentist's appointment", "Dentist soon")
	soon.Planned = memory.Span{From: time.Date(2025, 7, 17, 15, 0, 0, 0, shanghai), To: time.Date(2025, 7, 17, 16, 0, 0, 0, shanghai)}
	w.remember(soon)

	w.Equal(idOf(w.search("what did I break in 2019")[0]), wrist)
	hits := w.search("what did I break in June 2025")
	w.True(find(hits, toe).Score > 2*find(hits, wrist).Score) // both were mentioned then, but one is known to be older
	text := w.prompt("what have I broken?")
	w.True(strings.Contains(text, `[happened 2019; mentioned 2025-06-16] "Broke a wrist"`))
	w.True(strings.Contains(text, `[mentioned 2025-06-16] "Broke a toe"`)) // no date is made up
	w.True(strings.Contains(w.prompt("what do I have tomorrow?"), "planned for 2025-07-17 15:00"))
}

func TestSharesAddUp(t *testing.T) {
	w := newWorld(t, nil)
	w.everyday()
	hits := w.search("When did I find the ramen place last month?")
	w.True(len(hits) > 3)
	for _, hit := range hits {
		w.True(math.Abs(share(hit, "")-1) < 0.001)
	}
}

func TestALongMessageShowsItsBestPassage(t *testing.T) {
	w := newWorld(t, nil)
	w.say(strings.Repeat("今天的会议照常进行。", 3000) + "备用钥匙藏在花盆底下。" + strings.Repeat("The meeting went on. ", 3000))
	for _, text := range []string{w.search("钥匙在哪")[0].Text, w.prompt("钥匙在哪")} {
		w.True(strings.Contains(text, "备用钥匙藏在花盆底下"))
		w.True(len(text) < 2000)
	}
}

func TestOddQueries(t *testing.T) {
	w := newWorld(t, nil)
	id := w.say("我在学 c++ 和 a-b testing")
	for _, text := range []string{"", " ", `"`, "what's up", "NEAR(", "\xff\x00", "的"} {
		w.Equal(len(w.search(text)), 0)
		w.Equal(w.prompt(text), "")
	}
	w.Equal(idsOf(w.search("C++")), []string{id})
	w.Equal(idsOf(w.search(strings.Repeat("无关 words ", 200_000)+"testing")), []string{id}) // the end of a huge text is read

	_, err := w.ranker.Search(t.Context(), memory.View{}, recall.Query{Text: "c++"})
	w.True(errors.Is(err, memory.ErrNoScope))
	_, err = w.ranker.Search(t.Context(), w.view, recall.Query{Text: "c++", Limit: recall.MaxLimit + 1})
	w.True(errors.Is(err, memory.ErrInvalid))
}

func TestSearchCanBeNarrowed(t *testing.T) {
	w := newWorld(t, nil)
	fact := w.remember(w.fact("Plays squash", "I play squash"))
	episode := w.fact("Won a squash match", "I won at squash")
	episode.Kind = memory.Episode
	won := w.remember(episode)
	for _, c := range []struct {
		q    recall.Query
		want []string
	}{
		{recall.Query{NoMessages: true}, []string{fact, won}},
		{recall.Query{NoMemories: true}, []string{"m1", "m2"}},
		{recall.Query{Kinds: []memory.Kind{memory.Episode}}, []string{won}},
	} {
		c.q.Text = "squash"
		result, err := w.ranker.Search(t.Context(), w.view, c.q)
		w.NoErr(err)
		w.Equal(slices.Sorted(slices.Values(idsOf(result.Hits))), slices.Sorted(slices.Values(c.want)))
	}
}

func TestWhoBringsAThingUpComesBeforeItsEcho(t *testing.T) {
	for _, c := range [][2]string{{"The kayak club opens a new boathouse", "kayak club"}, {"皮划艇俱乐部开了新的船库", "皮划艇俱乐部"}} {
		w := newWorld(t, nil)
		w.everyday()
		ids := w.talk("club", c[0], c[0]+"!")
		w.Equal(idsOf(w.search(c[1])), ids)
	}
}

func TestAMatchAmongOthersOfItsDaysComesBeforeALoneOne(t *testing.T) {
	w := newWorld(t, nil)
	w.sayOn("2025-03-01", "kayak trip to the lake")
	among, lone := w.sayOn("2025-03-02", "the kayak leaks"), w.sayOn("2025-06-02", "the kayak sinks")
	w.Equal(idsOf(w.search("kayak trip lake"))[1:], []string{among, lone})
}

// The index rules out blocks of messages by their times, which need not be in order.
func TestADateFindsItsDayInAnyBlock(t *testing.T) {
	w := newWorld(t, nil)
	var year []memory.Message
	for i := range 365 {
		at := time.Date(2024, 1, 1+i*101%365, 12, 0, 0, 0, shanghai)
		year = append(year, memory.Message{ID: at.Format(time.DateOnly), Session: at.Format(time.DateOnly), Text: "went for a run", Time: at})
	}
	_, err := w.store.Append(t.Context(), w.view, year...)
	w.NoErr(err)
	for _, i := range []int{0, 63, 64, 200, 364} {
		w.Equal(idOf(w.search(year[i].ID)[0]), year[i].ID)
		w.Equal(idOf(w.search("run on " + year[i].ID)[0]), year[i].ID)
	}
}
