package persona

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/matryer/is"
)

// unindexed is the plain twin of the index: it checks every entry on every turn.
func unindexed(card *Card) *Renderer {
	r := NewRenderer(card)
	r.lore.index, r.lore.unindexed = newKeyIndex(nil), nil
	for i := range r.lore.entries {
		r.lore.unindexed = append(r.lore.unindexed, int32(i))
	}
	return r
}

func TestIndexAgreesWithCheckingEveryEntry(t *testing.T) {
	is, random, letters := is.New(t), rand.New(rand.NewPCG(1, 2)), []rune("abAＢ 猫狗")
	text := func(n int) string {
		runes := make([]rune, 1+random.IntN(n))
		for i := range runes {
			runes[i] = letters[random.IntN(len(letters))]
		}
		return string(runes)
	}
	hits := 0
	for range 300 {
		book := Book{Recursive: random.IntN(2) == 0}
		for i := range 30 {
			book.Entries = append(book.Entries, Entry{
				Name: fmt.Sprint(i), Content: text(4), Keys: []string{text(6), text(6)}, ScanDepth: new(random.IntN(4)),
				CaseSensitive: random.IntN(3) == 0, WholeWords: random.IntN(3) == 0, Sticky: random.IntN(3), Cooldown: random.IntN(2),
			})
		}
		card, history := &Card{Name: "x", Books: []Book{book}}, make([]Message, 7)
		for i := range history {
			history[i] = Message{Role: []Role{User, Assistant}[i%2], Text: text(20)}
		}
		got := NewRenderer(card).Turn(Env{}, history)
		is.Equal(got, unindexed(card).Turn(Env{}, history))
		hits += len(got.Lore)
	}
	is.True(hits > 1000 && hits < 8000) // the inputs tell hits from misses
}

func BenchmarkWorldBook(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(first rune, kinds, length int) string {
		runes := make([]rune, length)
		for i := range runes {
			runes[i] = first + rune(random.IntN(kinds))
		}
		return string(runes)
	}
	var book Book
	for range 5000 {
		book.Entries = append(book.Entries, Entry{Keys: []string{word('一', 2000, 3), word('a', 26, 7), word('a', 26, 9)}, Content: word('一', 2000, 80)})
	}
	card := &Card{Name: "x", Books: []Book{book}}
	history := []Message{
		{Role: Assistant, Text: word('一', 2000, 200) + book.Entries[7].Keys[0]},
		{Role: User, Text: strings.Repeat("what about the harbour and the old road ", 10) + book.Entries[4000].Keys[1]},
	}
	for _, twin := range []struct {
		name     string
		renderer *Renderer
	}{{"indexed", NewRenderer(card)}, {"plain", unindexed(card)}} {
		b.Run(twin.name, func(b *testing.B) {
			for b.Loop() {
				if len(twin.renderer.Turn(Env{}, history).Lore) != 2 {
					b.Fatal("wrong hits")
				}
			}
		})
	}
	b.Run("prepare", func(b *testing.B) {
		for b.Loop() {
			NewRenderer(card)
		}
	})
}
