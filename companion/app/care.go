package app

import (
	"context"
	"errors"
	"os"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
)

// CareSettings name a webhook for reminders and check-ins. Whether and when check-ins are sent is each owner's own [care.Settings].
type CareSettings struct {
	Webhook string `json:"webhook" env:"COMPANION_WEBHOOK" is:"url"` // where reminders and check-ins are posted
	KeyEnv  string `json:"key_env" is:"variable"`                    // a variable that holds its bearer token, besides COMPANION_WEBHOOK_KEY
	KeyFile string `json:"key_file"`                                 // a file that holds it, relative to the data folder
}

// Care returns the scheduler of the diary and of check-ins, which is nil only if there is no store.
// It writes with the chat model, since both are in the persona's voice.
func (a *App) Care() *care.Scheduler {
	rt := a.current()
	if rt.store == nil {
		return nil
	}
	c := rt.config
	var m model.Model
	if rt.needModel() == nil { // a borrowed one comes and goes
		m = rt.chatOrBorrowed()
	}
	return care.New(rt.store, m, &care.Options{
		Channels: a.channels(rt), Personas: rt.personas, Zone: c.Location, Language: rt.engineOptions().Language, Context: c.Context,
		DailyTokens: c.Review.DailyTokens, Retention: c.Retention, ReviewedOnly: c.reviewedOnly(),
		Standing: rt.standing(), NoDiary: !c.Diary, NoTrace: c.Trace == "off", Minor: c.Safety.minor, Logger: a.opts.Logger,
	})
}

// channels lists the ways to the user. The webhook comes first, for it is the one that they chose.
func (a *App) channels(rt *runtime) (channels []care.Channel) {
	if hook, err := rt.config.webhook(); err == nil && hook.URL != "" {
		channels = append(channels, hook)
	}
	return append(channels, &a.events, rt.sidecar)
}

func (c *Config) webhook() (hook care.Webhook, err error) {
	if hook.URL = c.Care.Webhook; hook.URL != "" {
		hook.Key, err = c.key("care", Endpoint{KeyEnv: c.Care.KeyEnv, KeyFile: c.Care.KeyFile})
	}
	return hook, err
}

func (a *App) checkCare(ctx context.Context) error {
	if _, err := a.Config().webhook(); err != nil {
		return err
	}
	scheduler := a.Care()
	if scheduler == nil {
		return a.NeedStore()
	}
	state, err := scheduler.State(ctx, a.View())
	if err == nil && state.Waiting == care.WaitRetrying { // the reason may name the webhook's host, and /health is open
		return errors.New("the last check-in failed; `companion care status` says why")
	}
	return err
}

// Listen returns the owner's reminders and check-ins that [App.Work] sends and no webhook takes, as [care.Stream.Listen] does.
func (a *App) Listen() (messages <-chan care.Message, stop func()) { return a.events.Listen(a.View()) }

// Reaches reports whether a reminder could be delivered to owner now: a channel reaches them,
// and this process or a server on the data folder is there to send it.
func (a *App) Reaches(owner string) bool {
	_, unserved := os.Stat(a.Config().Path(addressName))
	scheduler := a.Care()
	return scheduler != nil && (a.working.Load() > 0 || unserved == nil) && scheduler.Reaches(owner)
}
