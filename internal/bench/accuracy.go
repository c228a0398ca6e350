package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// accuracy measures how well a model answers questions about a history. Each folder's messages.jsonl is imported,
// unreviewed, into an empty store. Each of its questions.jsonl is then an ordinary turn in a new session, once for
// their owner and once for an owner with no history. No existing store or config.json is used.
func (b *bench) accuracy(ctx context.Context) error {
	answers, err := os.Create(b.answers) // unbuffered, so that an interrupted run keeps its answers
	if err != nil {
		return err
	}
	defer answers.Close()
	var with, without answerScore
	for i, folder := range b.args {
		err := b.askFolder(ctx, folder, filepath.Join(b.dir, strconv.Itoa(i)),
			func(q question, remembering, forgetful string) error {
				with.add(q, remembering)
				without.add(q, forgetful)
				return json.NewEncoder(answers).Encode(struct {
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
		return errors.New("name a folder whose questions.jsonl has answers that can be checked")
	}
	_, err = fmt.Fprintf(b.out, "with memory     %s\nwithout memory  %s\n", with, without)
	return err
}

func (b *bench) askFolder(ctx context.Context, folder, dir string, each func(q question, with, without string) error) (err error) {
	questions, err := b.draw(filepath.Join(folder, "questions.jsonl"))
	if err != nil {
		return err
	}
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
func (b *bench) ask(ctx context.Context, a *app.App, scope memory.Scope, q question) (string, error) {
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
func (b *bench) draw(path string) ([]question, error) {
	questions, err := readLines[question](path)
	questions = slices.DeleteFunc(questions, func(q question) bool { return len(keyTerms(q)) == 0 })
	rand.New(rand.NewPCG(b.seed, 0)).Shuffle(len(questions), func(i, j int) { questions[i], questions[j] = questions[j], questions[i] })
	return questions[:min(cmp.Or(b.size, 20), len(questions))], err
}

// keyTerms returns the answer's search terms that the question does not give away.
func keyTerms(q question) []string {
	asked, key := terms.Of(q.Question), slices.Compact(slices.Sorted(slices.Values(terms.Of(q.Answer))))
	return slices.DeleteFunc(key, func(term string) bool { return slices.Contains(asked, term) })
}

// An answerScore scores replies by their words, with no model as judge. A paraphrase counts as wrong.
type answerScore struct {
	asked, whole int
	shares       float64
}

func (t *answerScore) add(q question, reply string) {
	key, said, found := keyTerms(q), terms.Of(reply), 0
	for _, term := range key {
		if slices.Contains(said, term) {
			found++
		}
	}
	if found == len(key) {
		t.whole++
	}
	t.asked, t.shares = t.asked+1, t.shares+float64(found)/float64(len(key))
}

func (t answerScore) String() string {
	return fmt.Sprintf("whole answer in %d of %d replies; mean share of its words %.2f", t.whole, t.asked, t.shares/float64(t.asked))
}
