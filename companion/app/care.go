package app

import (
	"context"
	"errors"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
)

// CareSettings name a webhook for check-ins. Whether and when they are sent is each owner's own [care.Settings].
type CareSettings struct {
	Webhook string `json:"webhook" env:"COMPANION_WEBHOOK" is:"url"`
	KeyEnv  string `json:"key_env" is:"variable"` // an environment variable that holds its bearer token
	KeyFile string `json:"key_file"`              // a file that holds it, relative to the data folder
}

// Care returns the scheduler of the diary and of check-ins, which is nil only if there is no store.
// It writes with the chat model, since both are in the persona's voice.
func (a *App) Care() *care.Scheduler {
	if a.Store == nil {
		return nil
	}
	p := a.parts.Load()
	c := p.config
	var m model.Model
	if p.needModel() == nil { // a borrowed one comes and goes
		m = p.chatOrBorrowed()
	}
	return care.New(a.Store, m, &care.Options{
		Channels: a.channels(p), Personas: a.Personas, Zone: c.Location, Language: a.engineOptions(p).Language, Context: c.Context,
		DailyTokens: c.Review.DailyTokens, Retention: c.Retention, ReviewedOnly: c.reviewedOnly(),
		NoDiary: !c.Diary, NoTrace: c.Trace == "off", Logger: a.opts.Logger,
	})
}

// channels lists the ways to the user. The webhook comes first, for it is the one that they chose.
func (a *App) channels(p *parts) (channels []care.Channel) {
	if hook, err := p.config.webhook(); err == nil && hook.URL != "" {
		channels = append(channels, hook)
	}
	return append(channels, &a.events, p.sidecar)
}

func (c *Config) webhook() (hook care.Webhook, err error) {
	if hook.URL = c.Care.Webhook; hook.URL != "" {
		hook.Key, err = c.key("care", Endpoint{KeyEnv: c.Care.KeyEnv, KeyFile: c.Care.KeyFile})
	}
	return hook, err
}

func (a *App) careFeature() feature {
	step := func(ctx context.Context) error { return a.Care().Step(ctx) }
	return feature{name: "care", work: every(10*time.Second, step), check: a.checkCare}
}

func (a *App) checkCare(ctx context.Context) error {
	if _, err := a.Config().webhook(); err != nil {
		return err
	}
	state, err := a.Care().State(ctx, a.View())
	if err == nil && state.Waiting == care.WaitRetrying { // the reason may name the webhook's host, and /health is open
		return errors.New("the last check-in failed; `companion care status` says why")
	}
	return err
}
