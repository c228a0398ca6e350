package recall_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func TestAPassageTakesTheStatusOfItsMemory(t *testing.T) {
	w := newWorld(t, nil)
	ids := w.talk("s", "I think I might have ADHD", "ADHD is common, and can be assessed")
	w.True(strings.Contains(w.prompt("do I have ADHD?"), "I think I might"))

	id := w.apply(memory.Op{Op: memory.OpAdd, Pending: true,
		Content: memory.Content{Summary: "May have ADHD", Evidence: []memory.Evidence{{Message: ids[0], Quote: "might have ADHD"}}}})
	hidden := func(mark recall.Mark) {
		t.Helper()
		for range 2 { // in an index that followed each step, and in a new one
			w.Equal(w.prompt("do I have ADHD?"), "") // nor does the reply give it away
			w.Equal(w.recall(recall.Query{Text: "ADHD", Asked: true}).Text, "")
			hits := w.search("ADHD")
			w.Equal(find(hits, id).Marks, []recall.Mark{mark})
			w.Equal(find(hits, ids[0]).Marks, []recall.Mark{mark})
			w.use(nil)
		}
		w.search("load the index before the next step")
	}
	hidden(recall.Pending)
	w.apply(memory.Op{Op: memory.OpReject, ID: id})
	hidden(recall.Rejected)
	w.apply(memory.Op{Op: memory.OpAccept, ID: id})
	w.True(strings.Contains(w.prompt("do I have ADHD?"), "I think I might"))
	w.apply(memory.Op{Op: memory.OpHide, ID: id})
	hidden(recall.Forgetting)
}

func TestAnAcceptedMemoryDoesNotQuoteARejectedPassage(t *testing.T) {
	w := newWorld(t, nil)
	c := w.fact("Plays cello", "I play cello and I might have ADHD")
	w.remember(c)
	c.Summary = "May have ADHD"
	w.apply(memory.Op{Op: memory.OpReject, ID: w.apply(memory.Op{Op: memory.OpAdd, Pending: true, Content: c})})
	text := w.prompt("what about my cello?")
	w.True(strings.Contains(text, "Plays cello"))
	w.True(!strings.Contains(text, "ADHD"))
}

func TestWhatIsSupersededShowsOnlyAsPast(t *testing.T) {
	w := newWorld(t, nil)
	w.everyday()
	old := w.remember(w.fact("住在成都", "我住在成都"))
	current := w.apply(memory.Op{Op: memory.OpSupersede, ID: old, Content: w.fact("搬到了厦门", "我搬到厦门了")})
	for _, query := range []string{"我住哪儿", "我以前住哪儿"} {
		result := w.recall(recall.Query{Text: query})
		w.True(strings.Contains(result.Text, "成都"))
		w.True(slices.Contains(idsOf(result.Hits), current)) // it shares no word with the query, and is found through the old one
		for line := range strings.Lines(result.Text) {
			w.Equal(strings.Contains(line, "成都"), strings.Contains(line, "已过时"))
		}
	}
	w.Equal(idOf(w.search("我住哪儿")[0]), current)
	w.Equal(idOf(w.search("我以前住哪儿")[0]), old)

	_, err := w.store.Undo(t.Context(), w.view, 0)
	w.NoErr(err)
	w.True(!strings.Contains(w.prompt("我住哪儿"), "已过时"))
}

func TestBothSidesOfAConflictAreShown(t *testing.T) {
	w := newWorld(t, nil)
	old := w.remember(w.fact("Works the night shift", "I'm on the night shift"))
	other := w.apply(memory.Op{Op: memory.OpSupersede, ID: old, Pending: true, Content: w.fact("Works days", "they switched me to days")})
	hits := w.recall(recall.Query{Text: "which shift am I on?"}).Hits
	w.Equal(find(hits, old).Marks, []recall.Mark{recall.Disputed})
	w.Equal(find(hits, other).Marks, []recall.Mark{recall.Disputed})

	w.apply(memory.Op{Op: memory.OpReject, ID: other})
	text := w.prompt("which shift am I on?")
	w.True(strings.Contains(text, "night") && !strings.Contains(text, "conflict") && !strings.Contains(text, "days"))
}

func TestAFrozenMemoryNeedsADirectQuestion(t *testing.T) {
	w := newWorld(t, nil)
	w.apply(memory.Op{Op: memory.OpFreeze, ID: w.remember(w.fact("Owned a unicycle", "I had a unicycle"))})
	w.Equal(w.prompt("saw a unicycle in town"), "")
	w.True(strings.Contains(w.prompt("did I ever own a unicycle?"), "Owned a unicycle"))
	w.True(w.recall(recall.Query{Text: "unicycle", Asked: true}).Text != "")
}

func TestWhoseWordsCount(t *testing.T) {
	w := newWorld(t, nil)
	w.add(memory.Message{Role: memory.Assistant, Text: "You love jazz"})
	w.add(memory.Message{Origin: memory.Host, Text: "Write a title about jazz"})
	w.add(memory.Message{Attachments: []memory.Attachment{{Type: "image", Description: "a jazz trio on stage"}}})
	text := w.prompt("jazz")
	w.True(strings.Contains(text, `unverified] assistant: "You love jazz"`))
	w.True(strings.Contains(text, "trio"))
	w.True(!strings.Contains(text, "title"))
}

func TestSecretsAreMasked(t *testing.T) {
	w := newWorld(t, nil)
	w.say("路由器的密码是 hunter2!x")
	for _, text := range []string{w.prompt("路由器"), w.search("路由器")[0].Text} {
		w.True(strings.Contains(text, "[***]") && !strings.Contains(text, "hunter2"))
	}
	w.Equal(len(w.search("hunter2")), 0) // nor is it indexed
}

func TestRawRecallCanBeLimited(t *testing.T) {
	w := newWorld(t, nil)
	w.say("kayak unread")
	read := w.add(memory.Message{Text: "kayak read", Review: memory.Reviewed})
	own := w.add(memory.Message{Text: "kayak here", Session: "live"})
	got := idsOf(w.recall(recall.Query{Text: "kayak", Session: "live", ReviewedOnly: true}).Hits)
	w.Equal(slices.Sorted(slices.Values(got)), []string{read, own})
	w.Equal(w.recall(recall.Query{Text: "kayak", NoMessages: true}).Text, "")
}

func TestTheViewAppliesBeforeAnythingIsChosen(t *testing.T) {
	w := newWorld(t, nil)
	var private []memory.Message
	for range 500 {
		private = append(private, memory.Message{Text: "我在偷偷找工作", Session: "s", Time: now})
	}
	_, err := w.store.Append(t.Context(), w.view, private...)
	w.NoErr(err)
	w.add(memory.Message{Scene: "group:42", Session: "s", Text: "周末爬山", Time: now})
	open := w.add(memory.Message{Scene: "group:42", Text: "最近工作上的事情一大堆，天天开会写报告"})

	w.view = memory.View{Scope: w.view.Scope, Scene: "group:42", Scenes: []string{"group:42"}}
	w.Equal(idsOf(w.search("偷偷找工作")), []string{open}) // neither crowded out, nor a hidden turn's neighbour
	w.True(!strings.Contains(w.prompt("他最近忙啥工作"), "偷偷"))

	for _, scope := range []memory.Scope{{Owner: "阿杰"}, {Owner: "小林", Pool: "other"}} {
		w.view = scope.View()
		w.Equal(len(w.search("工作")), 0)
	}
}

func TestAPersonaDoesNotRecallAnothersPromise(t *testing.T) {
	w := newWorld(t, nil)
	w.add(memory.Message{Role: memory.Assistant, Persona: "first", Text: "I promise to write you a poem"})
	w.view.Persona = "second"
	w.Equal(w.prompt("the poem?"), "")
	w.view.Persona = "first"
	w.True(w.prompt("the poem?") != "")
}
