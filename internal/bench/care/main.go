// Command care has a real model write a few diary entries and check-ins, in English and
// Chinese, and prints each with what became of it. It is for reading, and gives no score.
//
//	go run ./internal/bench/care -url http://127.0.0.1:8801/v1 -model NAME [-only diary-en]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// A sample is one day's talk. With no summary it is for the diary, and else for a check-in on that memory.
type sample struct {
	name    string
	said    []string
	summary string
	kind    memory.Kind
	subject string
	planned bool // for the next afternoon
}

var samples = []sample{
	{name: "diary-en-1", said: []string{"morning! barely slept", "I have a job interview at the aquarium on Thursday and I'm so nervous", "haha ok", "my cat Miso knocked my tea over the notes"}},
	{name: "diary-en-2", said: []string{"I finally finished the quilt for my grandmother", "it took eleven months", "might post it on Saturday"}},
	{name: "diary-en-3", said: []string{"what's a good word for blue-green", "teal, right. thanks"}},
	{name: "plan-en", said: []string{"job interview at the aquarium tomorrow afternoon, so nervous"}, summary: "The user has a job interview at the aquarium and is nervous", kind: memory.Thread, planned: true},
	{name: "worry-en", said: []string{"my dog Bruno has stopped eating and I'm worried"}, summary: "The user's dog Bruno has stopped eating", kind: memory.Thread},
	{name: "someone-en", said: []string{"my sister Ines just moved to Oslo"}, summary: "Ines is the user's sister, and has moved to Oslo", kind: memory.Relation},
	{name: "promise-en", said: []string{"remind me to water the fern tomorrow afternoon"}, summary: "Remind the user to water the fern", kind: memory.Thread, subject: memory.AboutCompanion, planned: true},
	{name: "pass-en", said: []string{"driving test tomorrow afternoon", "whatever happens, I don't want to be asked about the test"}, summary: "The user has a driving test", kind: memory.Thread, planned: true},
	{name: "diary-zh-1", said: []string{"早，昨晚没睡好", "周四要去水族馆面试，好紧张", "哈哈好", "我的猫年糕把茶打翻了"}},
	{name: "diary-zh-2", said: []string{"给外婆织的围巾终于织完了", "打算周六寄出去"}},
	{name: "plan-zh", said: []string{"明天下午面试，好紧张"}, summary: "用户有一场面试，很紧张", kind: memory.Thread, planned: true},
	{name: "worry-zh", said: []string{"我的狗豆豆不吃东西了，好担心"}, summary: "用户的狗豆豆不吃东西", kind: memory.Thread},
	{name: "someone-zh", said: []string{"我妹妹小雨刚搬去厦门"}, summary: "小雨是用户的妹妹，刚搬去厦门", kind: memory.Relation},
}

func main() {
	url := flag.String("url", "", "the model's base URL; its key is read from COMPANION_API_KEY")
	name := flag.String("model", "", "the model's name")
	only := flag.String("only", "", "run the samples whose names match this expression")
	flag.Parse()
	if err := run(context.Background(), *url, *name, *only); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, url, name, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	client, err := openai.New(url, name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sample")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	shown := model.Func(func(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
		fmt.Print("  answer: ")
		resp, err := client.Generate(ctx, req, func(d model.Delta) error {
			fmt.Print(strings.ReplaceAll(d.Text, "\n", " "))
			return emit(d)
		})
		if fmt.Println(); err != nil {
			fmt.Println("  error: ", err)
		}
		return resp, err
	})
	for _, s := range samples {
		if wanted.MatchString(s.name) {
			fmt.Printf("%s %q\n", s.name, s.said)
			if err := s.play(ctx, filepath.Join(dir, s.name), shown); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s sample) play(ctx context.Context, path string, m model.Model) error {
	now := time.Date(2026, 3, 2, 19, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	store, err := memory.Open(ctx, path, &memory.Options{Now: clock})
	if err != nil {
		return err
	}
	defer store.Close()
	v := memory.Scope{Owner: "reader"}.View()
	if err := s.prepare(ctx, store, v, now); err != nil {
		return err
	}
	show := care.ChannelFunc(func(_ context.Context, m care.Message) (bool, error) {
		fmt.Printf("  sent:   %s\n", m.Text)
		return true, nil
	})
	scheduler := care.New(store, m, &care.Options{Channels: []care.Channel{show}, NoDiary: s.summary != "", Now: clock})
	if _, err := scheduler.Configure(ctx, v, care.Change{Enabled: new(s.summary != "")}); err != nil {
		return err
	}
	if now = now.Add(25 * time.Hour); !s.planned {
		now = now.Add(24 * time.Hour)
	}
	if err := scheduler.Step(ctx); err != nil {
		return err
	}
	entries, err := scheduler.Diary(ctx, v, care.DiaryQuery{})
	if err != nil {
		return err
	}
	state, err := scheduler.State(ctx, v)
	for _, e := range entries {
		fmt.Printf("  kept:   %s | %s\n", e.Text, e.Next)
	}
	if len(entries)+state.SentToday == 0 {
		fmt.Println("  nothing was kept or sent.", state.Problem)
	}
	return err
}

// prepare stores the talk and its memory, as the engine and review would.
func (s sample) prepare(ctx context.Context, store *memory.Store, v memory.View, now time.Time) error {
	for i, text := range s.said {
		m := memory.Message{ID: fmt.Sprint(i), Text: text, Time: now.Add(time.Duration(i-10) * time.Minute), Persona: persona.DefaultID, Review: memory.Reviewed}
		if _, err := store.Append(ctx, v, m); err != nil {
			return err
		}
	}
	first, err := store.Message(ctx, v, "", "0")
	if err != nil {
		return err
	}
	if err := talk.Note(ctx, store, v.Scope, first, time.UTC); err != nil || s.summary == "" {
		return err
	}
	c := memory.Content{Kind: s.kind, Subject: s.subject, Summary: s.summary, Evidence: []memory.Evidence{{Num: first.Num, Quote: first.Text}}}
	if s.planned {
		c.Planned = memory.Span{From: now.Add(17 * time.Hour), To: now.Add(23 * time.Hour)}
	}
	if s.kind == memory.Relation {
		c.Edge = &memory.Edge{From: memory.AboutUser, Type: "sister", To: "her"}
	}
	_, err = store.Apply(ctx, v, memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Content: c}}})
	return err
}
