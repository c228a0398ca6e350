package review_test

import (
	"encoding/json"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func readLines[T any](w *world, path string) (all []T) {
	f, err := os.Open(path)
	w.NoErr(err)
	defer f.Close()
	for d := json.NewDecoder(f); d.More(); {
		var one T
		w.NoErr(d.Decode(&one))
		all = append(all, one)
	}
	return all
}

// The chat is model-written. The answers are those that a capable model gave to review's requests,
// with the start of a known memory's summary in place of its number. This tests the checks, not the model.
func TestARecordedReviewOfAMessyLife(t *testing.T) {
	zone, err := time.LoadLocation("Pacific/Auckland")
	w := newWorld(t, review.Options{Zone: zone, Context: 128_000})
	w.NoErr(err)
	w.clock.Store(time.Date(2026, 12, 27, 19, 0, 0, 0, zone).UnixNano())
	_, err = w.store.Append(t.Context(), scope.View(), readLines[memory.Message](w, "testdata/life/chat.jsonl")...)
	w.NoErr(err)
	answers := readLines[[]op](w, "testdata/life/answers.jsonl")
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		number := func(start any) string {
			line := regexp.MustCompile(`(?m)^(k\d+) .*: ` + regexp.QuoteMeta(start.(string))).FindStringSubmatch(material(req))
			return append(line, "", "")[1]
		}
		ops := answers[0]
		answers = answers[1:]
		for _, o := range ops {
			if o["id"] != nil {
				o["id"] = number(o["id"])
			}
			with, _ := o["with"].([]any)
			for i := range with {
				with[i] = number(with[i])
			}
		}
		return answer(ops...)
	})
	report, err := w.r.Review(t.Context(), scope, nil)
	w.NoErr(err)
	w.Equal(report.Dropped, []review.Drop{})
	w.Equal(len(answers), 0)

	w.Equal(w.memory("Never bring up").Kind, memory.Boundary)
	w.True(w.memory("due 12 February").Untrue)
	w.Equal(day(w.memory("due 21 February").Planned.From.In(zone)), "2027-02-21")
	w.True(w.memory("died aged 87").Died)
	w.True(w.memory("ended it on 23 October").Ended)
	w.Equal(w.memory("birthday is 14 November").Yearly, memory.Yearly{Month: 11, Day: 14})
	w.True(w.memory("pokies").Forgetting)
	w.True(w.memory("trip did not happen").Closed)
	w.True(w.memory("28 Days Later").Planned.IsZero())
}
