package catalog_test

import (
	"errors"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/persona"
)

func TestEveryOwnerCanUseTheHousesPersonas(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, _, _ := open(t)
	c := catalog.New(store, &catalog.Options{House: "operator"})
	house, lin := c.For("operator", "zh"), c.For("小林", "zh")
	ada := must(house.Create(ctx, &persona.Card{Name: "Ada", Aliases: []string{"艾达"}}))
	must(house.Create(ctx, &persona.Card{Name: "Bo"}))
	is.Equal(speaker(t, c, catalog.Query{Name: "艾达"}), "Ada by name")
	list := must(lin.List(ctx))
	is.True(len(list) == 4 && list[2].House && !must(house.List(ctx))[2].House)

	is.NoErr(house.Use(ctx, "Ada"))
	is.Equal(speaker(t, c, catalog.Query{}), "Ada by default")
	must(house.Update(ctx, "Ada", ada.Version, &persona.Card{Name: "Ada II"}))
	is.Equal(speaker(t, c, catalog.Query{}), "Ada II by default") // an edit shows at the next turn
	is.NoErr(errors.Join(lin.Use(ctx, "Bo"), lin.Select(ctx, "s", "Ada II")))
	is.Equal(speaker(t, c, catalog.Query{}), "Bo by default")
	is.Equal(speaker(t, c, catalog.Query{Session: "s"}), "Ada II by session")
	is.NoErr(house.Delete(ctx, "Bo"))
	is.Equal(speaker(t, c, catalog.Query{}), "Ada II by default")

	is.NoErr(store.Close())
	is.Equal(speaker(t, c, catalog.Query{}), "Ada II by default") // also while the store is away
}

func TestNoOwnerChangesTheHouseOrSeesAnother(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, _, _ := open(t)
	c := catalog.New(store, &catalog.Options{House: "operator"})
	house, lin, jie := c.For("operator", "zh"), c.For("小林", "zh"), c.For("阿杰", "zh")
	ada := must(house.Create(ctx, &persona.Card{Name: "Ada"}))
	_, err := lin.Update(ctx, "Ada", ada.Version, &persona.Card{Name: "Mine"})
	is.True(errors.Is(err, catalog.ErrRefused))
	is.True(errors.Is(lin.Delete(ctx, "Ada"), catalog.ErrRefused))

	mine := must(lin.Copy(ctx, "Ada", "Mine"))
	for shelf, content := range map[*catalog.Shelf]string{house: "of the house", lin: "of 小林"} {
		must(shelf.Attach(ctx, "", &persona.Book{Name: content, Entries: []persona.Entry{{Keys: []string{"灯塔"}, Name: content, Content: content}}}, false))
	}
	lore := func(shelf *catalog.Shelf, ref string) []string {
		return must(shelf.Get(ctx, ref)).Renderer.Turn(persona.Env{}, []persona.Message{{Role: persona.User, Text: "灯塔"}}).Lore
	}
	is.Equal(len(lore(lin, "Ada")), 2)
	is.Equal(lore(jie, "Ada"), []string{"of the house"})
	is.Equal(lore(lin, "Mine"), []string{"of 小林"})
	for _, other := range []*catalog.Shelf{house, jie} {
		_, err = other.Get(ctx, mine.ID)
		is.True(errors.Is(err, catalog.ErrNotFound))
	}

	own := must(lin.Create(ctx, &persona.Card{Name: "ada"}))
	is.Equal(must(lin.Get(ctx, "Ada")).ID, own.ID) // an owner's own name wins
	is.Equal(must(jie.Get(ctx, "Ada")).ID, ada.ID)
}
