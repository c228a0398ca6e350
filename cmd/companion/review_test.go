package main

import (
	"os"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// userToReview has imported two messages, and has a model that finds one memory in them and invents another.
func userToReview(t *testing.T) (*user, *modeltest.Server) {
	u, server := newUser(t), modeltest.NewServer(t)
	server.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"ops":[{"kind":"episode","summary":"用户拔了智齿","quote":"昨天拔了智齿"},{"summary":"用户是护士","quote":"我是护士"}]}`)
	})
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"] = server.URL, "small"
	u.ok("import", u.file("chat.jsonl", `{"id":"m0","time":"2023-01-01T09:00:00+08:00","text":"我不吃辣"}
{"id":"m1","time":"2024-03-01T09:00:00+08:00","text":"我昨天拔了智齿"}`))
	return u, server
}

func TestReviewPreviewApplyUndo(t *testing.T) {
	is := is.New(t)
	u, server := userToReview(t)
	u.fails(1, []string{"review", "apply"}, "no previewed plan")
	preview := u.run("review", "preview")
	is.Equal(preview.status, 0)
	contains(t, preview.stdout, "+ episode: 用户拔了智齿 [happened 2024-02-29]", "“我昨天拔了智齿” (m1, 2024-03-01)", "dropped: 1 of 2")
	contains(t, preview.stderr, "Messages to review: 2", "its quote is in no new message")
	is.Equal(u.ok("memory", "list", "--json"), "")

	contains(t, u.ok("review", "apply"), "Applied as number 1")
	contains(t, u.ok("review", "apply"), "applied already")
	is.Equal(server.Calls(), 1)
	is.Equal(len(jsonLines[memory.Memory](t, u.ok("memory", "list", "--json"))), 1)

	contains(t, u.ok("review", "undo"), "- ", "用户拔了智齿")
	is.Equal(u.ok("memory", "list", "--json"), "")
	is.True(jsonLines[memory.Entry](t, u.ok("review", "history", "--json"))[0].Undone)
	u.fails(1, []string{"review", "undo"}, "nothing to undo")
}

func TestReviewAppliesAnEditedFile(t *testing.T) {
	is := is.New(t)
	u, _ := userToReview(t)
	path := u.file("plan.json", "")
	is.Equal(len(jsonLines[review.Draft](t, u.ok("review", "preview", "--json", "--out", path))[0].Changes), 1)
	data, err := os.ReadFile(path)
	is.NoErr(err)
	delete(u.env, "COMPANION_MODEL_URL")
	delete(u.env, "COMPANION_MODEL")

	u.fails(1, []string{"review", "apply", u.file("bad.json", strings.ReplaceAll(string(data), "昨天拔了智齿", "前天补了牙"))}, "not in message")
	u.ok("review", "apply", u.file("good.json", strings.ReplaceAll(string(data), "用户拔了智齿", "小林拔了智齿")))
	u.stdin = `{"ops":[{"op":"add","kind":"fact","summary":"小林不吃辣","evidence":[{"message":"m0","quote":"不吃辣"}]}]}`
	u.ok("review", "apply", "-")
	contains(t, u.ok("memory", "list"), "小林拔了智齿", "小林不吃辣")
}

func TestReviewWithAnUnusableAnswerFails(t *testing.T) {
	is := is.New(t)
	u, server := userToReview(t)
	server.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say("Nothing to remember!") })
	u.fails(1, []string{"review", "preview"}, "could not be used")
	u.fails(1, []string{"review", "apply"}, "no previewed plan")
	u.fails(1, []string{"review", "run"}, "could not be used")
	contains(t, u.ok("review", "jobs"), "failed", "could not be used")

	server.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say(`{"ops":[]}`) })
	contains(t, u.ok("review", "retry", "--json"), `"queued":1`)
	is.Equal(jsonLines[review.Report](t, u.ok("review", "run", "--json"))[0].Messages, 2)
	is.Equal(jsonLines[memory.Job](t, u.ok("review", "jobs", "--json"))[0].State, memory.JobDone)
}

func TestReviewRunFlags(t *testing.T) {
	is := is.New(t)
	u, server := userToReview(t)
	for _, since := range []string{"2024-01-01", "2024/1/1", "2024年1月1日", "2024-01-01T00:00:00Z"} {
		is.Equal(jsonLines[review.Estimate](t, u.ok("review", "run", "--estimate", "--json", "--since", since))[0].Messages, 1)
	}
	contains(t, u.ok("review", "run", "--max-tokens", "10"), "left for another run: 2")
	is.Equal(server.Calls(), 0)
	u.fails(2, []string{"review", "run", "--since", "1/2/2024"}, "no date")
	u.fails(2, []string{"review", "run", "--max-tokens", "0"}, "positive")
	u.fails(2, []string{"review", "undo", "last"}, "not a number")
}
