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

// must stands for a program's handling of errors.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// tempStore opens an empty store, which done closes and deletes.
func tempStore() (store *memory.Store, done func()) {
	dir := must(os.MkdirTemp("", "care"))
	store = must(memory.Open(context.Background(), filepath.Join(dir, "memory.db"), nil))
	return store, func() { _, _ = store.Close(), os.RemoveAll(dir) }
}

func Example() {
	store, done := tempStore()
	defer done()
	ctx, now := context.Background(), time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	clock := func() time.Time { return now }

	lin := memory.Scope{Owner: "lin"}
	engine := companion.New(says("What a clever cat."), store, &companion.Options{Now: clock})
	must(engine.Chat(ctx, companion.Input{Scope: lin, Text: "Miso has learned to open doors"}, nil))
	check(engine.Flush(ctx))

	bot := care.ChannelFunc(func(_ context.Context, m care.Message) (confirmed bool, err error) {
		fmt.Printf("%s to %s: %s\n", m.Name, m.Scope.Owner, m.Text)
		return true, nil
	})
	writer := says(`{"diary":"Today I heard that Miso opens doors.","message":"Has Miso opened any more doors?"}`)
	scheduler := care.New(store, writer, &care.Options{Channels: []care.Channel{bot}, Now: clock})
	must(scheduler.Configure(ctx, lin.View(), care.Change{Enabled: new(true)})) // when the user asks for it

	now = now.AddDate(0, 0, 3)
	check(scheduler.Step(ctx)) // a program calls Run instead
	entries := must(scheduler.Diary(ctx, lin.View(), care.DiaryQuery{}))
	fmt.Println(entries[0].Date, entries[0].Text)
	// Output:
	// Sunny to lin: Has Miso opened any more doors?
	// 2026-03-02 Today I heard that Miso opens doors.
}

func ExampleScheduler_AddReminder() {
	store, done := tempStore()
	defer done()
	ctx, now := context.Background(), time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	bot := care.ChannelFunc(func(_ context.Context, m care.Message) (confirmed bool, err error) {
		fmt.Printf("to %s: %s\n", m.Scope.Owner, m.Text)
		return true, nil
	})
	scheduler := care.New(store, says(`{"message":"Time to feed Miso!"}`),
		&care.Options{Channels: []care.Channel{bot}, Zone: time.UTC, Now: func() time.Time { return now }})

	request := care.ReminderRequest{Text: "feed Miso", At: "07:00", Repeat: "daily"}
	reminder := must(scheduler.AddReminder(ctx, memory.Scope{Owner: "lin"}.View(), request))
	fmt.Println("set for", reminder.At.Format(time.DateTime))

	now = reminder.At
	check(scheduler.SendReminders(ctx)) // a program calls Run instead
	// Output:
	// set for 2026-03-03 07:00:00
	// to lin: Time to feed Miso!
}
