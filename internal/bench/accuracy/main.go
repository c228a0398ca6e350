// Command accuracy measures how well a model answers questions about a history, with and without memory.
//
//	go run ./internal/bench/accuracy [-n 20] [-seed 1] [-out answers.jsonl] FOLDER...
//
// Each folder holds messages.jsonl, and questions.jsonl with lines of {"id","question","answer"}.
// The messages are imported, unreviewed, into an empty store. Each question is then an ordinary turn
// in a new session, once for their owner and once for an owner with no history. The models and the
// embedder are those of the COMPANION_* variables; no existing store or config.json is used.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// A bench is one run's settings.
type bench struct {
	count, maxTokens int
	seed             uint64
	tools            bool
	getenv           func(string) string
	answers          io.Writer // takes one line per question
}

func main() {
	b := bench{getenv: os.Getenv, answers: io.Discard}
	flag.IntVar(&b.count, "n", 20, "questions to draw from each folder; 0 is all")
	flag.Uint64Var(&b.seed, "seed", 1, "fixes the draw")
	flag.IntVar(&b.maxTokens, "max-tokens", 0, "the limit on a reply; 0 is the model's own")
	flag.BoolVar(&b.tools, "tools", true, "offer the model the memory tools")
	out := flag.String("out", "", "write every question with its two replies to this `file`")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("name at least one folder with messages.jsonl and questions.jsonl")
	}
	if *out != "" {
		f, err := os.Create(*out)
		if err != nil {
			log.Fatal(err)
		}
		b.answers = f // unbuffered, so that an interrupted run keeps its answers
	}
	if err := b.run(context.Background(), os.Stdout, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

type question struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

func (b bench) run(ctx context.Context, w io.Writer, folders []string) error {
	var with, without tally
	for _, folder := range folders {
		err := b.askFolder(ctx, folder, func(q question, remembering, forgetful string) error {
			with.add(q, remembering)
			without.add(q, forgetful)
			return json.NewEncoder(b.answers).Encode(struct {
				Folder string `json:"folder"`
				question
				With    string `json:"with_memory"`
				Without string `json:"without_memory"`
			}{folder, q, remembering, forgetful})
		})
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
	}
	if with.asked == 0 {
		return errors.New("no question has an answer that can be checked")
	}
	_, err := fmt.Fprintf(w, "with memory     %s\nwithout memory  %s\n", with, without)
	return err
}

func (b bench) askFolder(ctx context.Context, folder string, each func(q question, with, without string) error) (err error) {
	questions, err := b.draw(filepath.Join(folder, "questions.jsonl"))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "accuracy")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	config, err := app.Load(app.Env{Data: dir, Getenv: b.getenv,
		Flags: map[string]string{"tools": strconv.FormatBool(b.tools), "mood": "false", "continuity": "false"}})
	if err != nil {
		return err
	}
	config.Store, config.Hub = "", app.HubSettings{} // never a real store
	a, err := app.Open(ctx, config, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	if _, err := importer.Import(ctx, a.Store, a.Scope(), []string{filepath.Join(folder, "messages.jsonl")}, nil); err != nil {
		return err
	}
	if err := errors.Join(a.NeedModel(), a.SyncRecall(ctx)); err != nil {
		return err
	}
	for _, q := range questions {
		var replies [2]string
		for i, scope := range []memory.Scope{a.Scope(), {Owner: "stranger"}} {
			if replies[i], err = b.ask(ctx, a, scope, q); err != nil {
				return fmt.Errorf("question %s: %w", q.ID, err)
			}
		}
		if err := each(q, replies[0], replies[1]); err != nil {
			return err
		}
	}
	return nil
}

// ask makes one turn and forgets it, so that no question can learn from another's reply.
func (b bench) ask(ctx context.Context, a *app.App, scope memory.Scope, q question) (string, error) {
	request := &model.Request{Messages: []model.Message{{Role: model.User, Text: q.Question}}, MaxTokens: b.maxTokens, Temperature: new(0.0)}
	reply, err := a.Engine().Chat(ctx, companion.Input{Scope: scope, Session: "question " + q.ID, Request: request}, nil)
	if errors.Is(err, companion.ErrBlank) {
		return "", nil // a wrong answer, not a broken run
	} else if err != nil {
		return "", err
	}
	if err := a.Flush(ctx); err != nil {
		return "", err
	}
	_, err = a.Store.Forget(ctx, scope.Everything(), memory.Target{Session: reply.Session})
	return reply.Text, err
}

// draw returns a seeded sample of the questions whose answers can be checked.
func (b bench) draw(path string) (questions []question, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for dec := json.NewDecoder(bytes.NewReader(data)); dec.More(); {
		var q question
		if err := dec.Decode(&q); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(keyTerms(q)) > 0 {
			questions = append(questions, q)
		}
	}
	rand.New(rand.NewPCG(b.seed, 0)).Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
	if b.count > 0 {
		questions = questions[:min(b.count, len(questions))]
	}
	return questions, nil
}
