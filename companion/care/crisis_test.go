package care_test

import (
	"testing"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestCheckInsPauseAfterACrisis(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{Minor: func(string, string) bool { return true }})
	w.on()
	w.plan("明天体检", w.at(3, 18, 0))
	w.chat.Push(modeltest.Call("mark_crisis", "{}"))
	w.say("东西都送人了，谢谢你陪我")
	w.run(2 * day)
	w.is.Equal(len(w.arrived), 0)

	limited := lin.View()
	limited.Deny = memory.Sensitive
	for want, v := range map[care.Wait]memory.View{care.WaitPaused: lin.Everything(), care.WaitNothing: limited} {
		state, err := w.State(w.ctx, v)
		w.is.NoErr(err)
		w.is.Equal(state.Waiting, want)
	}
	has(t, w.prompts(), "用户是未成年人")
	w.is.True(len(w.arrived) > 0)
}
