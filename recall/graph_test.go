package recall_test

import (
	"strings"
	"testing"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func (w *world) relate(from, relation, to, quote string) string {
	c := w.fact(quote, quote)
	c.Kind, c.Edge = memory.Relation, &memory.Edge{From: from, Type: relation, To: to}
	return w.remember(c)
}

func (w *world) about(quote string, entities ...memory.Entity) string {
	c := w.fact(quote, quote)
	c.Entities = entities
	return w.remember(c)
}

func TestTwoHopsLeadToWhatNoWordMatches(t *testing.T) {
	for _, c := range [][6]string{
		{"sister", "Ingrid", "dog", "Bobo", " hates thunder", "how is my sister's dog?"},
		{"妹妹", "小雨", "狗", "豆包", "怕打雷", "我妹妹的狗怎么样了"},
	} {
		w := newWorld(t, nil)
		w.everyday()
		w.relate("user", c[0], c[1], c[0]+": "+c[1])
		w.relate(c[1], c[2], c[3], c[1]+" "+c[2]+": "+c[3])
		w.relate("user", "boss", "Pavel", "boss: Pavel")
		fear := w.about(c[3]+c[4], memory.Entity{Name: c[3]})
		raw := w.say(c[3] + " 12kg")

		hits := w.search(c[5])
		w.True(share(find(hits, fear), recall.Graph) > 0.8)
		w.True(share(find(hits, raw), recall.Graph) > 0.8) // the name leads on to raw messages
		text := w.prompt(c[5])
		w.True(strings.Contains(text, c[3]+c[4]))
		w.True(!strings.Contains(text, "Pavel")) // a relation that was not asked for is not followed

		w.use(&recall.Options{Weights: map[string]float64{recall.Graph: 0}})
		w.Equal(find(w.search(c[5]), fear).Num, int64(0))
	}
}

func TestAnAliasFindsTheName(t *testing.T) {
	w := newWorld(t, nil)
	w.about("Margaret is a neighbour", memory.Entity{Name: "Margaret", Aliases: []string{"Peggy"}})
	w.about("Margaret keeps bees", memory.Entity{Name: "Margaret"})
	w.True(strings.Contains(w.prompt("I ran into Peggy"), "keeps bees"))
}

func TestAShadowEdgeLeadsOnButStatesNothing(t *testing.T) {
	w := newWorld(t, nil)
	w.about("Met Ingrid in Tromso", memory.Entity{Name: "Ingrid"}, memory.Entity{Name: "Tromso"})
	lights := w.about("Saw the aurora over Tromso", memory.Entity{Name: "Tromso"})
	hits := w.search("Ingrid")
	w.True(share(find(hits, lights), recall.Graph) > 0.8)
	for _, hit := range hits {
		w.True(hit.Text == "Met Ingrid in Tromso" || hit.Text == "Saw the aurora over Tromso") // only what was stored
	}
}

func TestNoHopGoesThroughAHiddenMemory(t *testing.T) {
	for _, hide := range []memory.Op{{Op: memory.OpLabel, Content: memory.Content{Labels: memory.Sensitive}}, {Op: memory.OpReject}, {Op: memory.OpHide}} {
		w := newWorld(t, nil)
		hide.ID = w.relate("user", "therapist", "Okafor", "My therapist is Okafor")
		w.about("Okafor drives a Volvo", memory.Entity{Name: "Okafor"})
		w.True(strings.Contains(w.prompt("who is my therapist?"), "Volvo"))
		w.apply(hide)
		w.view.Deny = memory.Sensitive
		w.Equal(w.prompt("who is my therapist?"), "")
	}
}
