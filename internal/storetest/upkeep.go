package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/memory"
)

// An Opener opens one and the same store each time.
type Opener func(*memory.Options) (*memory.Store, error)

// RunUpkeep tests backup, restore and their kin. Each call of place names a new, empty store.
func RunUpkeep(t *testing.T, place func(*testing.T) Opener) {
	for _, cases := range []map[string]func(*keeper){upkeepCases, crashCases} {
		for name, run := range cases {
			t.Run(name, func(t *testing.T) { run(newKeeper(t, place)) })
		}
	}
}

// A keeper is a fixture whose store is open exclusively.
type keeper struct {
	*fixture
	place  func(*testing.T) Opener
	opener Opener
	copies string
}

func newKeeper(t *testing.T, place func(*testing.T) Opener) *keeper {
	k := &keeper{fixture: fixtureOn(t, nil), place: place, opener: place(t), copies: t.TempDir()}
	k.reopen(true)
	t.Cleanup(func() { k.NoErr(k.s.Close()) })
	return k
}

func (k *keeper) reopen(exclusive bool) {
	if k.s != nil {
		k.NoErr(k.s.Close())
	}
	s, err := k.opener(&memory.Options{Exclusive: exclusive, Copies: k.copies})
	k.NoErr(err)
	k.s = s
}

func (k *keeper) backup() string {
	k.Helper()
	file := filepath.Join(k.t.TempDir(), "备份 #1.zip")
	k.NoErr(k.s.Admin().Backup(k.ctx, file))
	return file
}

func (k *keeper) restore(file string) memory.Restored {
	k.Helper()
	r, err := k.s.Admin().Restore(k.ctx, file)
	k.NoErr(err)
	return r
}

// inCopies reports whether any file among the copies holds word.
func (k *keeper) inCopies(word string) bool {
	entries, err := os.ReadDir(k.copies)
	k.NoErr(err)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		data, err := os.ReadFile(filepath.Join(k.copies, e.Name()))
		k.NoErr(err)
		return bytes.Contains(data, []byte(word))
	})
}

var upkeepCases = map[string]func(*keeper){
	"a backup restores everything into an empty store": func(k *keeper) {
		Fill(k.t, k.s)
		other := newKeeper(k.t, k.place)
		k.Equal(other.restore(k.backup()), memory.Restored{Messages: 5, Memories: 3})
		k.Equal(Describe(k.t, other.s), Describe(k.t, k.s))
	},
	"a backup restores boundaries, marks and yearly dates": func(k *keeper) {
		k.meanings()
		other := newKeeper(k.t, k.place)
		other.restore(k.backup())
		other.hasMeanings()
	},
	"an owner's pools are listed alone": func(k *keeper) {
		Fill(k.t, k.s)
		scopes, err := k.s.Admin().Scopes(k.ctx)
		k.NoErr(err)
		pools, err := k.s.Admin().Pools(k.ctx, "小林")
		k.NoErr(err)
		k.Equal(len(scopes), 2)
		k.Equal(pools, scopes[:1])
	},
	"a restore keeps what it replaces": func(k *keeper) {
		k.say("m1", "before")
		file := k.backup()
		k.say("m2", "after")
		seen := k.messages()[1].Num
		kept := k.restore(file).Kept
		k.Equal(k.texts(), []string{"before"})
		k.say("m3", "later")
		k.True(k.messages()[1].Num > seen) // no Num is given twice
		k.restore(kept)
		k.Equal(k.texts(), []string{"before", "after"})
	},
	"a bad file changes nothing": func(k *keeper) {
		k.say("m1", "before")
		file := k.backup()
		k.say("m2", "after")
		good, err := os.ReadFile(file)
		k.NoErr(err)
		garbled := slices.Clone(good)
		slices.Reverse(garbled[len(good)/2:][:64]) // one changed bit can still unpack to the same bytes
		for cause, files := range map[error][][]byte{
			memory.ErrDamaged: {good[:len(good)/2], garbled, append([]byte("SQLite format 3\x00"), good...)},
			memory.ErrInvalid: {nil, []byte(`{"text":"an export"}`)},
		} {
			for _, data := range files {
				k.NoErr(os.WriteFile(file, data, 0o600))
				_, err := k.s.Admin().Restore(k.ctx, file)
				k.True(errors.Is(err, cause))
			}
		}
		k.Equal(k.texts(), []string{"before", "after"})
		k.True(!k.inCopies("")) // and leaves no file behind
		k.NoErr(os.WriteFile(file, []byte("a letter"), 0o600))
		k.True(errors.Is(k.s.Admin().Backup(k.ctx, file), memory.ErrInvalid)) // a backup replaces only a backup
	},
	"a restore needs the store alone": func(k *keeper) {
		file := k.backup()
		k.reopen(false)
		_, err := k.opener(&memory.Options{Exclusive: true})
		k.True(errors.Is(err, memory.ErrInUse))
		_, err = k.s.Admin().Restore(k.ctx, file)
		k.True(err != nil && strings.Contains(err.Error(), "Exclusive"))
		k.reopen(true)
		_, err = k.opener(&memory.Options{Exclusive: true})
		k.True(errors.Is(err, memory.ErrInUse))
	},
	"a restore undoes no forget": func(k *keeper) {
		k.say("m1", "我养了猫，病历号是紫罗兰，住在杭州")
		k.say("m2", "tulip here, and tulip there, and more")
		k.say("m3", "whole message about orchids")
		id := k.add(fact("病历", "m1", "病历号是紫罗兰"))
		k.add(fact("住在杭州", "m1", "住在杭州"))
		k.add(fact("Grows flowers", "m3", "orchids"))
		k.embed("small", k.unembedded("small"))
		file := k.backup()
		k.forget(memory.Target{Memories: []string{id}})
		k.forget(memory.Target{Phrase: "tulip"})
		k.forget(memory.Target{Messages: []memory.MessageRef{{ID: "m3"}}})
		texts, vectors := k.texts(), k.vectors("small", 0, 9).Vectors
		k.say("m4", "said and forgotten after the backup: dahlia")
		k.forget(memory.Target{Phrase: "dahlia"})

		kept := k.restore(file).Kept
		k.Equal(k.append(memory.Message{ID: "m4", Text: "said and forgotten after the backup: dahlia"}).Forgotten, 1)
		k.Equal(k.texts(), texts)
		k.Equal(k.summaries(), []string{"住在杭州"})
		k.Equal(k.vectors("small", 0, 9).Vectors, vectors)
		for _, word := range []string{"紫罗兰", "tulip", "orchids", "dahlia"} {
			k.True(!strings.Contains(k.everything(), word) && !k.inCopies(word))
		}
		k.restore(file)
		k.Equal(k.texts(), texts) // nor does a second one
		k.restore(kept)
		k.Equal(k.texts(), append(texts, "said and forgotten after the backup: "+memory.Cut)) // and none forgets more
	},
	"an erased owner or pool stays erased, and what came later stays": func(k *keeper) {
		for _, target := range []memory.Target{{Owner: true}, {Pool: true}, {Owner: true}} {
			k.append(memory.Message{Text: fmt.Sprint("old words ", len(all(k.fixture, k.s.Messages(k.ctx, k.v, memory.MessageQuery{AllStates: true}))))})
			k.put("note", "n", "old note")
			before := k.backup()
			k.forget(target)
			k.put("note", "n", "new note")
			after := k.backup()
			k.restore(before)
			k.True(!strings.Contains(k.everything(), "old ") && !k.inCopies("old "))
			k.restore(after)
			k.Equal(k.records("note"), []string{"n=new note"})
		}
	},
	"another store's message under the same id is not forgotten": func(k *keeper) {
		other := newKeeper(k.t, k.place)
		other.say("m1", "unrelated")
		other.say("m2", "the same words")
		k.say("m1", "private")
		k.say("m2", "the same words")
		k.forget(memory.Target{Owner: true})
		k.restore(other.backup())
		k.Equal(k.texts(), []string{"unrelated"})
	},
	"a restore revives no token and resends nothing": func(k *keeper) {
		k.put(backend.OwnKinds+"token", "revoked", "")
		k.put(backend.OwnKinds+"outbox", "sent", "")
		k.put(backend.OwnKinds+"usage", "today", "1")
		k.put("token", "a caller's", "")
		file := k.backup()
		k.NoErr(k.s.DeleteRecord(k.ctx, k.v, backend.OwnKinds+"token", "revoked", 0))
		k.NoErr(k.s.DeleteRecord(k.ctx, k.v, backend.OwnKinds+"outbox", "sent", 0))
		k.put(backend.OwnKinds+"token", "new", "")
		k.put(backend.OwnKinds+"usage", "today", "2")
		k.restore(file)
		k.Equal(k.records(""), []string{"new=", "today=2", "a caller's="})
		other := newKeeper(k.t, k.place)
		other.restore(file)
		k.Equal(other.records(""), []string{"today=1", "a caller's="})
	},
	"forgetting reaches the copies": func(k *keeper) {
		k.say("m1", "tulip in both")
		file := k.backup()
		k.say("m2", "tulip and roses in the copy alone")
		kept := k.restore(file).Kept
		unreadable, foreign := filepath.Join(k.copies, "20260101-000000-damaged-1.db"), filepath.Join(k.copies, "mine.db")
		k.NoErr(errors.Join(os.WriteFile(unreadable, bytes.Repeat([]byte("tulip"), 200), 0o600), os.WriteFile(foreign, []byte("lilac"), 0o600)))
		k.forget(memory.Target{Phrase: "tulip"})
		k.True(!k.inCopies("tulip"))
		k.True(k.inCopies("lilac")) // a file that the store did not make is left alone
		k.restore(kept)
		k.Equal(k.texts(), []string{memory.Cut + " in both", memory.Cut + " and roses in the copy alone"})
	},
	"a forget on a machine without the copies reaches them later": func(k *keeper) {
		k.say("m1", "tulip")
		k.restore(k.backup())
		k.reopen(false)
		elsewhere, err := k.opener(&memory.Options{Copies: k.t.TempDir()})
		k.NoErr(err)
		_, err = elsewhere.Forget(k.ctx, k.v, memory.Target{Phrase: "tulip"})
		k.NoErr(errors.Join(err, elsewhere.Close()))
		k.True(k.inCopies("tulip"))
		k.NoErr(k.s.Admin().SyncCopies(k.ctx))
		k.True(!k.inCopies("tulip"))
	},
	"a rebuild loses nothing that others write meanwhile": func(k *keeper) {
		k.reopen(false)
		other, err := k.opener(nil)
		k.NoErr(err)
		defer other.Close()
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for i := range 60 {
				if _, err := other.Append(k.ctx, k.v, memory.Message{Text: fmt.Sprint("line ", i)}); err != nil {
					k.t.Error(err)
				}
			}
		})
		for range 5 {
			k.NoErr(k.s.Admin().Rebuild(k.ctx))
		}
		writer.Wait()
		k.Equal(len(k.texts()), 60)
		k.NoErr(other.Admin().Check(k.ctx))
	},
	"a backup is consistent while others write": func(k *keeper) {
		k.reopen(false)
		k.say("first", "first")
		var writer sync.WaitGroup
		writer.Go(func() {
			for i := range 40 {
				if _, err := k.s.Remember(k.ctx, k.v, fmt.Sprint("fact number ", i)); err != nil {
					k.t.Error(err)
				}
			}
		})
		file := k.backup()
		writer.Wait()
		r := newKeeper(k.t, k.place).restore(file)
		k.Equal(r.Messages, r.Memories+1) // each memory was written together with its message
	},
	"a move needs an empty store, and leaves one": func(k *keeper) {
		Fill(k.t, k.s)
		want, used, empty := Describe(k.t, k.s), newKeeper(k.t, k.place), newKeeper(k.t, k.place)
		used.say("m1", "someone's")
		_, err := k.s.Admin().MoveTo(k.ctx, used.s)
		k.True(errors.Is(err, memory.ErrInvalid))
		_, err = k.s.Admin().MoveTo(k.ctx, empty.s)
		k.NoErr(err)
		k.Equal(Describe(k.t, empty.s), want)
		k.Equal(k.texts(), []string{})
		k.True(k.inCopies("Chengdu"))
	},
	"rebuild and compact change nothing that shows": func(k *keeper) {
		Fill(k.t, k.s)
		want := Describe(k.t, k.s)
		k.NoErr(errors.Join(k.s.Admin().Rebuild(k.ctx), k.s.Admin().Compact(k.ctx), k.s.Admin().Check(k.ctx)))
		k.reopen(false)
		k.Equal(Describe(k.t, k.s), want)
	},
}
