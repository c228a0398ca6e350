package dsh_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/memory"
)

func TestMessagesReachDSHsPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, owner := is.New(t), memory.Scope{Owner: "小林"}
		sidecar, f := dsh.NewSidecar(func() *companion.Engine { return nil }, nil, owner.Owner, nil), &fixture{t: t, view: owner.Everything()}
		s := server.New(func() server.Backend { return server.Backend{} }, f, nil)
		s.Handle(dsh.PluginPath, sidecar)
		f.handler = s
		news := func(body string) string { return f.data("POST", "/dsh/news", body).Get("text").String() }
		// deliver returns what became of a message while the page did as it says.
		deliver := func(page func()) care.Status {
			status := make(chan care.Status)
			go func() {
				switch confirmed, err := sidecar.Deliver(t.Context(), care.Message{ID: "m", Scope: owner, Text: "面试怎么样？"}); {
				case errors.Is(err, care.ErrUndelivered):
					status <- care.Failed
				case confirmed:
					status <- care.Confirmed
				default:
					status <- care.Sent
				}
			}()
			synctest.Wait()
			page()
			return <-status
		}
		is.Equal(deliver(func() {}), care.Failed) // no page is open
		news("{}")
		is.True(sidecar.Reaches("小林") && !sidecar.Reaches("阿杰"))
		is.Equal(deliver(func() {
			is.Equal(news("{}"), "面试怎么样？")
			is.Equal(news("{}"), "") // a second page does not show it again
			news(`{"shown":"m"}`)
		}), care.Confirmed)
		is.Equal(deliver(func() { news("{}") }), care.Sent)
		news("{}")
		is.Equal(deliver(func() {}), care.Failed) // the page has closed meanwhile
		is.Equal(news("{}"), "")
	})
}
