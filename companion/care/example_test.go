package care_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// says stands in for a real model.
func says(text string) model.Model {
	return model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return &model.Response{Message: model.Message{Role: model.Assistant, Text: text}}, nil
	})
}

func Example() {
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx, now := context.Background(), time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }
	dir, err := os.MkdirTemp("", "care")
	must(err)
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	must(err)
	defer store.Close()

	lin := memory.Scope{Owner: "lin"}
	engine := companion.New(says("What a clever cat."), store, &companion.Options{Now: clock})
	_, err = engine.Chat(ctx, companion.Input{Scope: lin, Text: "Miso has learned to open doors"}, nil)
	must(err)
	must(engine.Flush(ctx))

	bot := care.ChannelFunc(func(_ context.Context, m care.Message) (confirmed bool, err error) {
		fmt.Printf("%s to %s: %s\n", m.Name, m.Scope.Owner, m.Text)
		return true, nil
	})
	writer := says(`{"diary":"Today I heard that Miso opens doors.","message":"Has Miso opened any more doors?"}`)
	scheduler := care.New(store, writer, &care.Options{Channels: []care.Channel{bot}, Now: clock})
	_, err = scheduler.Configure(ctx, lin.View(), care.Change{Enabled: new(true)}) // when the user asks for it
	must(err)

	now = now.AddDate(0, 0, 3)
	must(scheduler.Step(ctx)) // a program calls Run instead
	entries, err := scheduler.Diary(ctx, lin.View(), care.DiaryQuery{})
	must(err)
	fmt.Println(entries[0].Date, entries[0].Text)
	// Output:
	// Sunny to lin: Has Miso opened any more doors?
	// 2026-03-02 Today I heard that Miso opens doors.
}
