package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/companion-go/companion/memory"
)

var sessionCases = map[string]func(*fixture){
	"sessions are listed by their last visible message": func(f *fixture) {
		random := rand.New(rand.NewPCG(8, 8))
		var messages []memory.Message
		for i := range 300 {
			m := memory.Message{Session: fmt.Sprint("会话", random.IntN(40)), Text: fmt.Sprint("第", i, "句")}
			if random.IntN(3) == 0 || m.Session == "会话0" {
				m.Labels = memory.Work
			}
			messages = append(messages, m)
		}
		f.append(messages...)
		f.forget(memory.Target{Session: "会话1"})
		for _, deny := range []memory.Labels{0, memory.Work} {
			f.v.Deny = deny
			var want []memory.Message
			for _, m := range slices.Backward(f.messages()) {
				if !slices.ContainsFunc(want, func(later memory.Message) bool { return later.Session == m.Session }) {
					want = append(want, m)
				}
			}
			f.True(len(want) > 30)
			f.Equal(f.json(all(f, f.s.Chat().Sessions(f.ctx, f.v, 0))), f.json(want))
			f.Equal(f.json(all(f, f.s.Chat().Sessions(f.ctx, f.v, want[19].Num))), f.json(want[20:]))
		}
	},
}
