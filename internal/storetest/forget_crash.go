package storetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/companion-go/companion/memory"
)

// Interrupted returns a clock for a store, and a context that ends when the clock has been read n times. A store reads
// its clock in each transaction, so this stops a call between two of them, as a crash would.
func Interrupted(ctx context.Context, n int) (context.Context, func() time.Time) {
	ctx, cancel := context.WithCancel(ctx)
	return ctx, func() time.Time {
		if n--; n == 0 {
			cancel()
		}
		return time.Now()
	}
}

var crashCases = map[string]func(*keeper){
	"a forget that stops at any point has done nothing, or is finished later": func(k *keeper) {
		k.reopen(false)
		finished := 0
		for n, done := 2, false; !done; n++ {
			f := k.anew(fmt.Sprint(n))
			lines := make([]memory.Message, 260) // more than one transaction takes
			for i := range lines {
				lines[i] = memory.Message{ID: fmt.Sprint(i), Text: "I owe Zebulon money"}
			}
			f.append(lines...)
			target := named(f.add(fact("In debt", "0", lines[0].Text)))
			ctx, clock := Interrupted(k.ctx, n)
			dying, err := k.opener(&memory.Options{Copies: k.copies, Now: clock})
			k.NoErr(err)
			_, err = dying.Forget(ctx, f.v, target)
			k.NoErr(dying.Close())
			if done = err == nil; len(f.texts()) == len(lines) {
				continue
			}
			if finished++; n%2 == 0 {
				k.NoErr(k.s.Admin().SyncCopies(k.ctx))
			} else {
				k.reopen(false)
			}
			k.anew(fmt.Sprint(n)).lacks("Zebulon")
		}
		k.True(finished > 3)
	},
	"a forget deletes what a killed backup or restore left": func(k *keeper) {
		scratch := k.t.TempDir()
		left := []string{filepath.Join(scratch, "1", "files", "companion.db"), filepath.Join(k.copies, "20260101-000000-scratch-1.db-wal"),
			filepath.Join(k.copies, "20260101-000000-scratch-1.db"), filepath.Join(k.copies, "20260101-000000-before-restore-2.db-journal")}
		for _, path := range left {
			k.NoErr(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("tulip"), 0o600)))
		}
		k.reopen(false)
		s, err := k.opener(&memory.Options{Copies: k.copies, Scratch: scratch})
		k.NoErr(err)
		_, err = s.Forget(k.ctx, k.v, memory.Target{Phrase: "tulip"})
		k.NoErr(errors.Join(err, s.Close()))
		for _, path := range left {
			_, err := os.Stat(path)
			k.True(errors.Is(err, os.ErrNotExist))
		}
	},
	"a restore brings back no forgotten name": func(k *keeper) {
		k.append(memory.Message{ID: "a", Session: "离婚的事", Text: "hello"}, memory.Message{ID: "b", Speaker: "Zebulon", SpeakerID: "zebulon7", Text: "I row"})
		k.add(fact("Rows", "b", "I row"))
		file := k.backup()
		k.forget(memory.Target{Session: "离婚的事"})
		k.forget(memory.Target{Phrase: "zebulon"})
		k.restore(file)
		k.lacks("离婚")
		k.lacks("Zebulon")
		k.Equal(strings.Join(append(k.texts(), k.summaries()...), ", "), "I row, Rows")
		k.True(!k.inCopies("离婚") && !k.inCopies("ebulon"))
	},
}
