package recall_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// proven returns content that rests on a message which was said before.
func proven(summary, id, quote string) memory.Content {
	return memory.Content{Summary: summary, Evidence: []memory.Evidence{{Message: id, Quote: quote}}}
}

func TestAMemoryLiftsItsProofAndTheTurnsAroundIt(t *testing.T) {
	for _, c := range [][4]string{
		{"I finally passed it", "Third attempt, well earned", "Has a driving licence", "driving licence"},
		{"终于考过了", "第三回，不容易", "拿到驾照", "驾照"},
	} {
		w := newWorld(t, nil)
		w.everyday()
		ids := w.talk("news", c[0], c[1])
		w.Equal(len(w.search(c[3])), 0)
		kept := w.remember(proven(c[2], ids[0], c[0]))
		w.Equal(idsOf(w.search(c[3])), []string{kept, ids[1], ids[0]}) // the proof, being cited, comes last
	}
}

func TestSituationsLeadToAMemory(t *testing.T) {
	for _, c := range []struct{ summary, situation, remark, chatter string }{
		{"Gets seasick", "thinking about a ferry or a cruise today", "we might book the ferry", "thinking about you today"},
		{"容易晕船", "今天觉得想坐轮渡的时候", "打算坐轮渡过去", "今天觉得还行"},
	} {
		for _, labels := range []memory.Labels{0, memory.Sensitive} {
			w := newWorld(t, nil)
			w.everyday()
			content := w.fact(c.summary, c.summary)
			content.Labels = labels
			id := w.remember(content)
			w.Equal(w.prompt(c.remark), "")
			w.apply(memory.Op{Op: memory.OpRefine, ID: id, Content: memory.Content{Situations: []string{c.situation}}})
			w.Equal(idsOf(w.recall(recall.Query{Text: c.remark}).Hits), []string{id})
			w.Equal(w.prompt(c.chatter), "")
		}
	}
}

func TestSituationsAreEmbedded(t *testing.T) {
	w := newWorld(t, &recall.Options{Embedder: &embedder{}, EmbedModel: "m"})
	w.say("The mortgage is paid")
	id := w.remember(w.fact("Was bitten as a child", "I got bitten as a child"))
	w.NoErr(w.sync())
	w.Equal(w.prompt("邻居养了狗"), "")
	w.apply(memory.Op{Op: memory.OpRefine, ID: id, Content: memory.Content{Situations: []string{"meeting a beagle"}}})
	w.NoErr(w.sync())
	w.Equal(idsOf(w.recall(recall.Query{Text: "邻居养了狗"}).Hits), []string{id})
}

func TestWhatIsShownIsNotPaidForTwice(t *testing.T) {
	for _, c := range []struct{ said, echo, summary, remark, question string }{
		{"I took up pottery at the old mill", "Pottery, how nice", "Does pottery",
			"I dropped my pottery", "Where do I do pottery?"},
		{"我在老厂房学陶艺", "陶艺很好玩", "在学陶艺", "我的陶艺摔了", "我在哪学陶艺？"},
	} {
		w := newWorld(t, nil)
		w.everyday()
		ids := w.talk("hobby", c.said, c.echo)
		id := w.remember(proven(c.summary, ids[0], c.said))
		found := w.recall(recall.Query{Text: c.remark, Shown: []string{id}})
		w.Equal(idsOf(found.Known), []string{id})
		w.Equal(found.Text, "")
		found = w.recall(recall.Query{Text: c.question, Shown: []string{id}})
		w.True(strings.Contains(found.Text, c.said)) // it has the detail
	}
}

func TestWhatIsPainfulNeedsMoreThanOneWord(t *testing.T) {
	for _, c := range []struct{ said, reply, summary, remark, telling, question string }{
		{"Dad collapsed at the airport", "At the airport, how awful", "Her father collapsed", "stuck at the airport",
			"I keep seeing how dad collapsed", "What happened to me at the airport?"},
		{"爸爸在机场晕倒了", "在机场，太吓人了", "父亲晕倒过", "堵在机场", "总梦见爸爸晕倒", "我在机场怎么了？"},
	} {
		w := newWorld(t, nil)
		w.everyday()
		content := proven(c.summary, w.talk("shock", c.said, c.reply)[0], c.said)
		id := w.remember(content)
		w.True(w.prompt(c.remark) != "")
		w.apply(memory.Op{Op: memory.OpLabel, ID: id, Content: memory.Content{Labels: memory.Sensitive}})
		w.Equal(w.prompt(c.remark), "")
		for _, q := range []recall.Query{{Text: c.telling}, {Text: c.question}, {Text: c.remark, Asked: true}} {
			w.True(slices.Contains(idsOf(w.recall(q).Hits), id))
		}
	}
}

func TestAQuestionAskedOftenLeavesRoomForItsAnswer(t *testing.T) {
	for _, c := range []struct{ answer, question, again, reply string }{
		{"After a long search through the whole town we settled on Dr Okafor as our dentist, near the station",
			"Who is my dentist?", "who is my dentist, try %d?", "Your dentist? No idea, take %d"},
		{"在城里找了很久，最后定下来车站旁边的欧阳大夫当牙医，人很和气", "我的牙医是谁？", "第%d遍，我的牙医是谁", "你的牙医？第%d回想不起"},
	} {
		for _, times := range []int{10, 60} {
			w := newWorld(t, nil)
			w.everyday()
			answer := w.sayOn("2025-01-05", c.answer)
			for i := range times {
				w.talk(fmt.Sprint("ask", i), fmt.Sprintf(c.again, i), fmt.Sprintf(c.reply, i))
			}
			hits := idsOf(w.recall(recall.Query{Text: c.question}).Hits)
			w.True(slices.Contains(hits, answer))
			w.True(len(hits) <= 12)
		}
	}
}
