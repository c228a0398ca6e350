package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

var view = memory.Scope{Owner: "owner"}.View()

type conversation struct {
	set       string
	messages  []memory.Message
	questions []question
}

type question struct {
	ID       string   `json:"id"`
	Question string   `json:"question"`
	Answer   string   `json:"answer"`
	Evidence []string `json:"evidence,omitempty"`
}

func readLines[T any](path string) (all []T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var line T
		if err := lines.Decode(&line); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, line)
	}
	return all, nil
}

func readData(root string) (all []conversation, err error) {
	paths, _ := filepath.Glob(filepath.Join(root, "*", "*", "messages.jsonl"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no conversations under %s: name their folder with -data", root)
	}
	for _, path := range paths {
		dir := filepath.Dir(path)
		c := conversation{set: filepath.Base(filepath.Dir(dir))}
		if c.messages, err = readLines[memory.Message](path); err != nil {
			return nil, err
		}
		if c.questions, err = readLines[question](filepath.Join(dir, "questions.jsonl")); err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

// messages gives n messages: all the sessions in a fixed random order, again and again, so that any size has the same mix.
// Each copy of a text ends in its own mark, which keeps a search from treating the copies as one.
func (b *bench) messages(n int) iter.Seq[memory.Message] {
	var sessions [][]memory.Message
	for _, c := range b.conversations {
		for i, m := range c.messages {
			if i == 0 || m.Session != c.messages[i-1].Session {
				sessions = append(sessions, nil)
			}
			sessions[len(sessions)-1] = append(sessions[len(sessions)-1], m)
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(sessions), func(i, j int) { sessions[i], sessions[j] = sessions[j], sessions[i] })
	return func(yield func(memory.Message) bool) {
		for s, given := 0, 0; ; s++ {
			for _, m := range sessions[s%len(sessions)] {
				m.ID, m.Session = fmt.Sprint("m", given), fmt.Sprint("s", s)
				if round := s / len(sessions); round > 0 {
					m.Text += fmt.Sprint(" #", round)
				}
				if given++; given > n || !yield(m) {
					return
				}
			}
		}
	}
}

// sample returns a fixed random choice of the questions.
func (b *bench) sample() (queries []string) {
	for _, c := range b.conversations {
		for _, q := range c.questions {
			queries = append(queries, q.Question)
		}
	}
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	return queries[:min(len(queries), b.queries)]
}

// fill makes a store that holds messages.
func (b *bench) fill(ctx context.Context, name string, messages []memory.Message) (*memory.Store, error) {
	store, err := memory.Open(ctx, filepath.Join(b.dir, name+".db"), nil)
	if err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(messages, 1000) {
		if _, err := store.Append(ctx, view, batch...); err != nil {
			store.Close()
			return nil, err
		}
	}
	return store, nil
}

// index returns a ranker that has loaded all of store.
func index(ctx context.Context, store *memory.Store, opts *recall.Options) (*recall.Ranker, error) {
	ranker, err := recall.New(store, opts)
	if err != nil {
		return nil, err
	}
	return ranker, ranker.Sync(ctx, view.Scope.Owner)
}
