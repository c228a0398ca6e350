package catalog_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB) (*memory.Store, *catalog.Catalog, *catalog.Shelf) {
	store := must(memory.Open(t.Context(), filepath.Join(t.TempDir(), "memory.db"), nil))
	t.Cleanup(func() { _ = store.Close() })
	c := catalog.New(store, nil)
	return store, c, c.For("小林", "zh")
}

// speaker returns who answers q for the owner 小林, and why.
func speaker(t *testing.T, c *catalog.Catalog, q catalog.Query) string {
	q.Owner, q.Language = "小林", "zh"
	r := must(c.Resolve(t.Context(), q))
	if r.None {
		return "none by " + string(r.By)
	}
	return r.Card.Name + " by " + string(r.By)
}

func countRecords(t *testing.T, store *memory.Store, kind string) (n int) {
	for record, err := range store.Records(t.Context(), memory.Scope{Owner: "小林"}.Everything(), memory.RecordQuery{Kind: backend.OwnKinds + kind}) {
		must(record, err)
		n++
	}
	return n
}

func TestWhoSpeaks(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, c, shelf := open(t)
	is.Equal(speaker(t, c, catalog.Query{Name: "XI"}), "小曦 by default")
	is.Equal(countRecords(t, store, ""), 0) // built-in personas are not stored

	must(shelf.Create(ctx, &persona.Card{Name: "Ada", Aliases: []string{"阿达"}}))
	must(shelf.Create(ctx, &persona.Card{Name: "Bo", Workspace: `C:\thesis`}))
	is.NoErr(shelf.Use(ctx, " ａｄａ"))
	is.NoErr(shelf.Select(ctx, "s1", "companion"))
	is.NoErr(shelf.Select(ctx, "s2", "None"))
	is.NoErr(shelf.SetWorkspace(ctx, "quiet", catalog.None))
	for want, q := range map[string]catalog.Query{
		"Ada by default":    {Name: "companion", Session: "other", Workspace: "other"},
		"Bo by workspace":   {Workspace: `C:\thesis`},
		"none by workspace": {Workspace: "quiet"},
		"小曦 by session":     {Name: "xi", Session: "s1", Workspace: `C:\thesis`},
		"none by session":   {Session: "s2"},
		"Ada by name":       {Name: "阿达", Session: "s2"},
		"小曦 by name":        {Name: "sunny"},
		"memory by name":    {Name: "Memory"},
	} {
		is.Equal(speaker(t, c, q), want)
	}
	is.NoErr(shelf.Select(ctx, "s2", ""))
	is.Equal(must(shelf.Selection(ctx, "s2")), "")

	_, err := c.Resolve(ctx, catalog.Query{Owner: "阿杰", Name: "Ada"})
	is.True(errors.Is(err, catalog.ErrNotFound)) // personas belong to one owner
	_, err = c.Resolve(ctx, catalog.Query{})
	is.True(errors.Is(err, memory.ErrNoScope))
}

func TestNames(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	_, _, shelf := open(t)
	ada := must(shelf.Create(ctx, &persona.Card{Name: "Ada", Style: "dry", Aliases: []string{"Doc"}}))
	for _, name := range []string{"ADA", "Companion", "xi", "memory", "none", ada.ID} {
		_, err := shelf.Create(ctx, &persona.Card{Name: name})
		is.True(errors.Is(err, catalog.ErrExists))
	}
	is.Equal(must(shelf.Copy(ctx, "doc", "")).Name, "Ada 2")
	third := must(shelf.Copy(ctx, "doc", ""))
	is.Equal([]string{third.Name, third.Card.Style}, []string{"Ada 3", "dry"})

	own := must(shelf.Create(ctx, &persona.Card{Name: "小曦", Aliases: []string{"doc"}}))
	is.Equal(must(shelf.Get(ctx, "小曦")).ID, own.ID) // a built-in name blocks nobody's card
	_, err := shelf.Get(ctx, "doc")
	is.True(errors.Is(err, catalog.ErrNotFound) && strings.Contains(err.Error(), "both Ada and 小曦"))
}

func TestEditResetAndUndo(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, _, shelf := open(t)
	upgraded := catalog.New(store, &catalog.Options{Default: &persona.Card{Name: "New"}}) // as another process, or a later version
	is.Equal(speaker(t, upgraded, catalog.Query{}), "New by default")

	p := must(shelf.Get(ctx, "companion"))
	card := must(p.Card.Clone())
	card.Name = "曦曦"
	edited := must(shelf.Update(ctx, p.ID, p.Version, card))
	is.True(edited.Edited && edited.Builtin)
	is.Equal(speaker(t, upgraded, catalog.Query{}), "曦曦 by default") // the edit applies at once, and outlives the upgrade
	_, err := shelf.Update(ctx, p.ID, p.Version, p.Card)
	is.True(errors.Is(err, memory.ErrStale))

	is.True(!must(shelf.Reset(ctx, "xi")).Edited)
	is.Equal(speaker(t, upgraded, catalog.Query{}), "New by default")
	is.Equal(must(shelf.Undo(ctx, "xi")).Name, "曦曦")
	is.True(errors.Is(shelf.Delete(ctx, "曦曦"), catalog.ErrRefused))
}

func TestOnlyOneOfRacingEditsWins(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, _, shelf := open(t)
	ada := must(shelf.Create(ctx, &persona.Card{Name: "Ada"}))
	var wins atomic.Int32
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			other := catalog.New(store, nil).For("小林", "")
			must(other.Create(ctx, &persona.Card{Name: fmt.Sprint("extra", i)}))
			if _, err := other.Update(ctx, ada.ID, ada.Version, &persona.Card{Name: "Ada", Style: fmt.Sprint(i)}); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, memory.ErrStale) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	is.Equal(wins.Load(), int32(1))
	is.Equal(len(must(shelf.List(ctx))), 9)
	is.Equal(countRecords(t, store, "persona"), 8) // seven cards and one to undo to: the losers left nothing
}

func TestImportNeverSilentlyOverwritesAnEdit(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	_, _, shelf := open(t)
	try := func(card *persona.Card, overwrite bool) string {
		p, outcome, err := shelf.Import(ctx, card, overwrite)
		if errors.Is(err, catalog.ErrExists) {
			return "refused"
		}
		return string(outcome) + " " + must(p, err).Card.Style
	}
	version := func(style string) *persona.Card { return &persona.Card{Name: "阿岚", Style: style} }
	is.Equal(try(version("v1"), false), "added v1")
	is.Equal(try(version("v1"), false), "unchanged v1")
	is.Equal(try(version("v2"), false), "replaced v2")
	is.Equal(try(&persona.Card{Name: "阿岚", Creator: "someone else"}, false), "refused")

	p := must(shelf.Get(ctx, "阿岚"))
	must(shelf.Update(ctx, p.ID, p.Version, &persona.Card{Name: "岚岚", Style: "mine"}))
	is.Equal(try(version("v2"), false), "kept mine")
	is.Equal(try(version("v3"), false), "refused")
	is.Equal(try(version("v3"), true), "replaced v3")
	is.Equal(must(shelf.Undo(ctx, p.ID)).Card.Style, "mine")
	is.Equal(try(version("v4"), false), "refused")
	is.Equal(must(shelf.Reset(ctx, p.ID)).Card.Style, "v3")

	is.True(strings.HasPrefix(try(persona.Default("zh"), false), "unchanged"))
	is.Equal(len(must(shelf.List(ctx))), 3)
}

func TestDeleteTakesPrivateMemoryAndChoices(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, c, shelf := open(t)
	ada := must(shelf.Create(ctx, &persona.Card{Name: "Ada", PrivateMemory: true}))
	for _, pool := range []string{"", memory.PersonaPool(ada.ID), memory.WorkspacePool("w") + "/" + memory.PersonaPool(ada.ID)} {
		must(store.Append(ctx, memory.Scope{Owner: "小林", Pool: pool}.View(), memory.Message{Text: "我对花生过敏" + pool}))
	}
	is.NoErr(errors.Join(shelf.Use(ctx, "ada"), shelf.Select(ctx, "s", "ada"), shelf.SetWorkspace(ctx, "w", "ada"), shelf.Select(ctx, "other", "memory")))
	is.NoErr(shelf.Delete(ctx, "ada"))

	is.Equal(speaker(t, c, catalog.Query{Session: "s", Workspace: "w"}), "小曦 by default")
	scopes := must(store.Admin().Scopes(ctx))
	is.True(len(scopes) == 1 && scopes[0].Pool == "") // shared memory stays
	is.Equal([]int{countRecords(t, store, "persona"), countRecords(t, store, "persona-choice")}, []int{0, 1})
}

func TestBooks(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	_, c, shelf := open(t)
	book := func(name, content string) *persona.Book {
		return &persona.Book{Name: name, Entries: []persona.Entry{{Keys: []string{"灯塔"}, Name: content, Content: content}}}
	}
	lore := func(shelf *catalog.Shelf, ref string) string {
		return strings.Join(must(shelf.Get(ctx, ref)).Renderer.Turn(persona.Env{}, []persona.Message{{Role: persona.User, Text: "灯塔"}}).Lore, " ")
	}
	must(shelf.Create(ctx, &persona.Card{Name: "Ada"}))
	is.Equal(lore(shelf, "ada"), "")
	for _, ref := range []string{"", "ada"} {
		is.Equal(must(shelf.Attach(ctx, ref, book("B", "old"), false)), catalog.Added)
		is.Equal(must(shelf.Attach(ctx, ref, book("B", "old"), false)), catalog.Unchanged)
		_, err := shelf.Attach(ctx, ref, book("b", "new"), false)
		is.True(errors.Is(err, catalog.ErrExists))
		is.Equal(must(shelf.Attach(ctx, ref, book("b", "of:"+ref), true)), catalog.Replaced)
	}
	is.Equal([]string{lore(shelf, "ada"), lore(shelf, "xi"), lore(c.For("阿杰", "zh"), "xi")}, []string{"of:ada of:", "of:", ""})
	is.NoErr(shelf.UndoBook(ctx, "b"))
	is.NoErr(shelf.Detach(ctx, "ada", "b"))
	is.Equal(lore(shelf, "ada"), "old")
	is.NoErr(shelf.Detach(ctx, "", "b"))
	is.Equal(len(must(shelf.Books(ctx))), 0)
}

func TestWithoutAWorkingStore(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	bare := catalog.New(nil, nil)
	is.Equal(speaker(t, bare, catalog.Query{Session: "s"}), "小曦 by default")
	is.True(errors.Is(bare.For("小林", "").Use(ctx, "memory"), catalog.ErrNoStore))

	store, c, shelf := open(t)
	must(shelf.Create(ctx, &persona.Card{Name: "Ada"}))
	is.NoErr(shelf.Select(ctx, "off", catalog.None))
	is.NoErr(store.Close())
	is.Equal(speaker(t, c, catalog.Query{Name: "ada"}), "Ada by name") // as last seen
	fresh := catalog.New(store, nil)
	is.Equal(speaker(t, fresh, catalog.Query{Name: "ada"}), "小曦 by default")
	is.Equal(speaker(t, fresh, catalog.Query{Name: "memory"}), "memory by name")
	is.True(must(fresh.Resolve(ctx, catalog.Query{Owner: "小林"})).Degraded != nil)
	list, err := shelf.List(ctx)
	is.True(err != nil && len(list) == 2)
}

func BenchmarkResolve(b *testing.B) {
	store, c, shelf := open(b)
	book := persona.Book{}
	for i := range 5000 {
		book.Entries = append(book.Entries, persona.Entry{Keys: []string{fmt.Sprint("地点", i)}, Content: strings.Repeat("字", 80)})
	}
	must(shelf.Create(b.Context(), &persona.Card{Name: "Ada", Books: []persona.Book{book}}))
	q := catalog.Query{Owner: "小林", Name: "ada", Session: "s"}
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			must(c.Resolve(b.Context(), q))
		}
	})
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			must(catalog.New(store, nil).Resolve(b.Context(), q))
		}
	})
}
