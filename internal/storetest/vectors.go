package storetest

import (
	"errors"
	"math"

	"github.com/companion-go/companion/memory"
)

func (f *fixture) unembedded(model string) []memory.Unembedded {
	f.Helper()
	items, err := f.s.Index().Unembedded(f.ctx, f.v.Scope.Owner, model, 0, 1000)
	f.NoErr(err)
	return items
}

// embed gives each item the vector (Num, 1), and returns how many were saved.
func (f *fixture) embed(model string, items []memory.Unembedded) int {
	f.Helper()
	values := make([][]float32, len(items))
	for i, item := range items {
		values[i] = []float32{float32(item.Num), 1}
	}
	saved, err := f.s.Index().PutVectors(f.ctx, f.v.Scope.Owner, model, items, values)
	f.NoErr(err)
	return saved
}

func (f *fixture) vectors(model string, after memory.Cursor, limit int) memory.VectorPage {
	f.Helper()
	page, err := f.s.Index().Vectors(f.ctx, f.v.Scope.Owner, model, after, limit)
	f.NoErr(err)
	return page
}

var vectorCases = map[string]func(*fixture){
	"vectors load in pages and catch up": func(f *fixture) {
		f.say("m1", "我对花生过敏")
		f.add(fact("花生过敏", "m1", "花生过敏"))
		f.say("m2", "I like cats")
		items := f.unembedded("small")
		f.Equal([]string{items[0].Text, items[1].Text, items[2].Text}, []string{"我对花生过敏", "花生过敏", "I like cats"})
		f.Equal(f.embed("small", items), 3)
		f.Equal(f.embed("small", items), 0) // two servers may embed the same items
		f.Equal(len(f.unembedded("small")), 0)

		page := f.vectors("small", 0, 2)
		f.True(page.More)
		page = f.vectors("small", page.Next, 2)
		f.Equal(page.Vectors, []memory.Vector{{Num: items[2].Num, Values: []float32{float32(items[2].Num), 1}}})
		f.say("m3", "and dogs")
		f.embed("small", f.unembedded("small"))
		f.Equal(len(f.vectors("small", page.Next, 2).Vectors), 1)

		found, err := f.s.Index().FetchVectors(f.ctx, f.v.Scope.Owner, "small", append(make([]int64, 40), items[1].Num))
		f.NoErr(err)
		f.Equal(found, map[int64][]float32{items[1].Num: {float32(items[1].Num), 1}})
		f.Equal(len(f.as(memory.Scope{Owner: "阿杰"}.View()).vectors("small", 0, 9).Vectors), 0)
	},
	"models and widths never mix": func(f *fixture) {
		f.say("m1", "一")
		f.embed("old", f.unembedded("old"))
		f.say("m2", "二")
		_, err := f.s.Index().PutVectors(f.ctx, f.v.Scope.Owner, "old", f.unembedded("old"), [][]float32{{1, 2, 3}})
		f.True(errors.Is(err, memory.ErrVectorWidth))
		_, err = f.s.Index().PutVectors(f.ctx, f.v.Scope.Owner, "new", f.unembedded("new"), [][]float32{{1, 2, 3}})
		f.True(errors.Is(err, memory.ErrInvalid)) // one vector for two items
		_, err = f.s.Index().PutVectors(f.ctx, f.v.Scope.Owner, "new", f.unembedded("new"), [][]float32{{float32(math.NaN())}, {1, 2, 3}})
		f.NoErr(err)
		status, err := f.s.Index().VectorStatus(f.ctx, f.v.Scope.Owner, "new")
		f.NoErr(err)
		f.Equal(status, memory.VectorStatus{Embedded: 2, Width: 3})
		f.Equal(len(f.vectors("new", 0, 9).Vectors), 1) // the unusable one is neither served nor asked for again

		dropped, err := f.s.Index().DropVectors(f.ctx, "new")
		f.NoErr(err)
		f.Equal(dropped, 1)
		f.Equal([]int{len(f.unembedded("old")), len(f.unembedded("new"))}, []int{2, 0})
	},
	"no vector of forgotten words is saved or kept": func(f *fixture) {
		f.say("m1", "my code word is tulip")
		f.say("m2", "tulip")
		f.say("m3", "nothing else")
		f.embed("early", f.unembedded("early"))
		inFlight := f.unembedded("late")
		f.forget(memory.Target{Phrase: "tulip"})
		f.Equal(f.embed("late", inFlight), 1)
		for _, model := range []string{"early", "late"} {
			f.Equal(len(f.vectors(model, 0, 9).Vectors), 1)
			f.Equal(f.unembedded(model)[0].Text, "my code word is "+memory.Cut)
		}
	},
}
