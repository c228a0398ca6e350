package review_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
	"golang.org/x/text/encoding/unicode"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// imported stores n numbered messages, a day apart.
func (w *world) imported(n int) {
	var messages []memory.Message
	for i := range n {
		messages = append(messages, memory.Message{Text: fmt.Sprint("note ", i), Time: w.now().AddDate(0, 0, i-n)})
	}
	_, err := w.store.Append(w.t.Context(), scope.View(), messages...)
	w.NoErr(err)
}

func (w *world) holdsEachOnce(n int) {
	w.t.Helper()
	all := w.memories()
	w.Equal(len(all), n)
	for _, m := range all {
		w.Equal(len(m.Evidence), 1)
	}
	w.Equal(w.count(memory.Reviewed), n)
}

func TestImportResumesAfterRateLimit(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.imported(200)
	estimate, err := w.r.Estimate(t.Context(), scope, nil)
	w.NoErr(err)
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if w.model.Calls() >= 4 {
			return modeltest.Fail(429, "slow down")
		}
		return echo(req)
	})
	progress := 0
	first, err := w.r.Review(t.Context(), scope, &review.Request{Progress: func(done int) { progress = done }})
	w.True(err != nil && progress > 0 && first.Messages == progress && first.Left == 200-progress)

	w.restart()
	w.model.Respond(echo)
	second, err := w.r.Review(t.Context(), scope, nil)
	w.NoErr(err)
	w.holdsEachOnce(200)
	w.Equal(first.Calls+second.Calls, estimate.Calls+1) // only the refused call was made twice
}

func TestSinceAndMaxTokens(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.imported(100)
	w.model.Respond(echo)
	report, err := w.r.Review(t.Context(), scope, &review.Request{Since: w.now().AddDate(0, 0, -60), MaxTokens: 3000})
	w.NoErr(err)
	w.True(report.Calls == 1 && report.Messages+report.Left == 60)
	w.pass(time.Hour)
	w.Equal(w.model.Calls(), 1) // the background does not spend what was not allowed
	_, err = w.r.Review(t.Context(), scope, nil)
	w.NoErr(err)
	w.holdsEachOnce(100)
}

func TestPreviewBuildsOnItsOwnEarlierBatches(t *testing.T) {
	w := newWorld(t, review.Options{})
	cities := []string{"成都", "厦门", "大理"}
	for _, city := range cities {
		w.say("我住在" + city)
		for range 31 {
			w.say("嗯")
		}
	}
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		for _, line := range newLine.FindAllStringSubmatch(material(req), -1) {
			if line[1] != "嗯" {
				return resolved(req, fact(line[1], "用户"+line[1][len("我"):], "城市").and("op", "replace", "id", "住在"))
			}
		}
		return answer()
	})
	draft, err := w.r.Preview(t.Context(), scope, nil)
	w.NoErr(err)
	w.holds()
	w.Equal(len(draft.Changes), 3)

	w.restart()
	calls := w.model.Calls()
	plan, err := w.store.ReviewQueue().Draft(t.Context(), scope.View())
	w.NoErr(err)
	for _, repeated := range []bool{false, true} {
		entry, err := w.r.Apply(t.Context(), scope.View(), plan)
		w.NoErr(err)
		w.Equal(entry.Repeated, repeated)
		w.holds("-用户住在成都", "-用户住在厦门", "用户住在大理")
	}
	w.pass(time.Hour)
	w.Equal(w.model.Calls(), calls)
}

func TestAPreviewThatWasOvertakenIsStale(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.say("I row")
	w.will(fact("I row", "Rows", ""))
	draft, err := w.r.Preview(t.Context(), scope, nil)
	w.NoErr(err)
	w.review(fact("I row", "Goes rowing", ""))
	_, err = w.r.Apply(t.Context(), scope.View(), draft.Plan)
	w.True(errors.Is(err, memory.ErrStale))
	w.holds("Goes rowing")
}

// TestKilledMidReview runs a review in a child process, and kills it at each stage in turn.
func TestKilledMidReview(t *testing.T) {
	if dir := os.Getenv("REVIEW_TEST_DIR"); dir != "" {
		reviewUntilKilled(t, dir, os.Getenv("REVIEW_TEST_STAGE"))
	}
	for stage, calls := range map[string]int{"calling": 1, "saved": 0, "applied": 0} {
		t.Run(stage, func(t *testing.T) {
			w := newWorld(t, review.Options{})
			w.imported(40)
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledMidReview$")
			child.Env = append(os.Environ(), "REVIEW_TEST_DIR="+w.dir, "REVIEW_TEST_STAGE="+stage)
			out, err := child.StdoutPipe()
			w.NoErr(err)
			_, err = child.StdinPipe()
			w.NoErr(err)
			w.NoErr(child.Start())
			line, _ := bufio.NewReader(out).ReadString('\n')
			w.Equal(line, stage+"\n")
			w.NoErr(child.Process.Kill())
			w.True(child.Wait() != nil)

			w.model.Respond(echo)
			w.pass(memory.JobLease - time.Second)
			w.Equal(w.jobs()[0].State, memory.JobRunning) // the dead worker's lease holds
			w.pass(time.Second)
			w.holdsEachOnce(40)
			w.Equal(w.jobs()[0].State, memory.JobDone)
			w.Equal(w.model.Calls(), calls) // an answer that was saved is not asked for again
		})
	}
}

func reviewUntilKilled(t *testing.T, dir, stage string) {
	reached := func(at string, when bool) {
		if when && at == stage {
			fmt.Println(stage)
			_, _ = io.ReadAll(os.Stdin)
			os.Exit(1)
		}
	}
	path, at := filepath.Join(dir, "memory.db"), time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
	observer, err := memory.Open(t.Context(), path, nil)
	is.New(t).NoErr(err)
	m := modeltest.NewModel()
	m.Respond(func(req *model.Request) modeltest.Reply {
		reached("calling", m.Calls() == 2)
		return echo(req)
	})
	// The store reads its clock at the start of each transaction, which is the moment to look at what the last one left.
	store, err := memory.Open(t.Context(), path, &memory.Options{Now: func() time.Time {
		jobs, _ := observer.ReviewQueue().Jobs(context.Background(), scope.View())
		reached("saved", m.Calls() == 2 && jobs[0].Left > 0 && jobs[0].Stage != nil)
		return at
	}})
	is.New(t).NoErr(err)
	_, err = review.New(store, m, nil).Review(t.Context(), scope, &review.Request{Progress: func(done int) { reached("applied", done == 40) }})
	t.Fatal("the review ended without being killed: ", err)
}

const leastPlan = `{"ops":[{"op":"add","kind":"fact","summary":"不吃辣","evidence":[{"message":"m1","quote":"我不吃辣"}]}]}`

func TestReadPlanAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(leastPlan)
	for _, text := range []string{"\ufeff" + leastPlan + "\r\n\r\n", utf16, `{"plan":` + leastPlan + `,"report":{}}`,
		"// mine\n" + strings.Replace(leastPlan, "}]}]", "},]},]", 1) + " // end", strings.Replace(leastPlan, "ops", "Ops", 1)} {
		is := is.New(t)
		plan, err := review.ReadPlan(strings.NewReader(text), nil)
		is.NoErr(err)
		data, _ := json.Marshal(plan)
		is.Equal(string(data), leastPlan)
	}
}

func TestReadPlanTakesTypedDates(t *testing.T) {
	for _, span := range []string{`"2024/2/29"`, `{"from":"2024-02-29"}`, `{"from":"2024-02-29 08:00:00Z","to":"2024-03-01T16:00+0800"}`} {
		is := is.New(t)
		plan, err := review.ReadPlan(strings.NewReader(`{"ops":[{"planned":`+span+`}]}`), time.FixedZone("", -8*60*60))
		is.NoErr(err)
		is.Equal(plan.Ops[0].Planned.From.UTC().Format(time.DateTime), "2024-02-29 08:00:00") // midnight where the user is
		is.Equal(plan.Ops[0].Planned.To.UTC().Format(time.DateTime), "2024-03-01 08:00:00")
	}
}

func TestReadPlanNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                                "empty",
		"{\"ops\":[\n{\"op\":}]}":           "line 2",
		`{"ops":[{},{"sumary":"x"}]}`:       `operation 2: unknown field "sumary"`,
		`{"ops":[{"keywords":"x"}]}`:        `operation 1: field "keywords" cannot be a JSON string`,
		`{"ops":[{"occurred":"1/2/2024"}]}`: `"1/2/2024" is no date`,
		`{"format":3,"steps":[]}`:           "newer version",
		`{}`:                                `{"ops":[...]}`,
		`[]`:                                `{"ops":[...]}`,
		"{\"ops\":[\"\xb2\xbb\"]}":          "UTF-8",
		strings.Repeat("[", 1<<20):          "nested more than",
	} {
		if _, err := review.ReadPlan(strings.NewReader(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzAnswer checks that no answer, however odd, stores a quote that is not in its source.
func FuzzAnswer(f *testing.F) {
	f.Add("我昨天拔了智齿, I can't eat", `{"ops":[{"op":"add","quote":"昨天拔了 智齿","summary":"昨天拔智齿","when":"昨天"}]}`)
	f.Add("forget that I row", `[{"op":"forget","evidence":["i row…"]},{"op":"merge","id":"k1","with":[1]}]`)
	f.Fuzz(func(t *testing.T, text, reply string) {
		w := newWorld(t, review.Options{})
		w.learn("I row", "Rows", "sport")
		if _, err := w.store.Append(t.Context(), scope.View(), memory.Message{Text: text}); err != nil {
			return
		}
		w.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say(reply) })
		if _, err := w.r.Review(t.Context(), scope, nil); err != nil && !errors.Is(err, review.ErrUnusable) {
			t.Fatal(err)
		}
		w.memory("Rows")
	})
}

func TestAPictureWrittenOutInAMessageCostsNoCalls(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.say("我家猫 data:image/png;base64," + strings.Repeat("QUJD", 75<<10))
	w.Equal(w.review().Calls, 1)
	w.True(strings.Contains(w.prompt(), "我家猫 [image]"))
}
