package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/web"
)

const (
	alertTimeout = 5 * time.Second // for each try
	alertTries   = 3
	alertPause   = time.Second
)

// SafetySettings are those of the duty of care; see [companion.Safety].
type SafetySettings struct {
	Region      string `json:"region" oneof:"auto cn tw hk us gb other"` // whose helpline is given; auto goes by the user's time zone
	Helplines   string `json:"helplines"`                                // replaces the region's
	Instruction string `json:"instruction"`                              // replaces the standing instruction

	Webhook string `json:"webhook" is:"url"`      // is told of each crisis, with no message text
	KeyEnv  string `json:"key_env" is:"variable"` // an environment variable that holds its bearer token
	KeyFile string `json:"key_file"`              // a file that holds it, relative to the data folder

	NoticeEvery time.Duration `json:"notice_every"` // between two AI notices; 0 is none
	BreakEvery  time.Duration `json:"break_every"`  // of chatting, before each break reminder; 0 is none
	Minor       bool          `json:"minor"`        // every user is a minor
	Minors      []string      `json:"minors"`       // the scopes, and the ids of speakers in groups, that are
}

func (s SafetySettings) minor(owner, speaker string) bool {
	if speaker != "" {
		return s.Minor || slices.Contains(s.Minors, speaker)
	}
	return s.Minor || slices.Contains(s.Minors, owner)
}

func (s SafetySettings) options() companion.Safety {
	return companion.Safety{Region: s.Region, Helplines: s.Helplines, Instruction: s.Instruction,
		NoticeEvery: s.NoticeEvery, BreakEvery: s.BreakEvery, Minor: s.minor}
}

// alert tells the operator's webhook in the background, so that no reply waits. [App.Close] does.
func (a *App) alert(ctx context.Context, crisis companion.Crisis) error {
	c := a.Config()
	if c.Safety.Webhook == "" {
		return nil
	}
	key, err := c.key("safety", Endpoint{KeyEnv: c.Safety.KeyEnv, KeyFile: c.Safety.KeyFile})
	if err != nil {
		return err
	}
	a.alerts.Go(func() {
		for try := 1; ; try++ {
			err := postAlert(context.WithoutCancel(ctx), c.Safety.Webhook, key, crisis)
			if err == nil {
				return
			} else if try == alertTries {
				a.opts.Logger.Error("safety.webhook was not told of a crisis", "error", err)
				return
			}
			time.Sleep(alertPause)
		}
	})
	return nil
}

func postAlert(ctx context.Context, address, key string, crisis companion.Crisis) error {
	ctx, cancel := context.WithTimeout(ctx, alertTimeout)
	defer cancel()
	body := struct {
		Event string `json:"event"`
		companion.Crisis
	}{"risk", crisis}
	resp, err := web.Call(ctx, web.Client(nil), http.MethodPost, address, key, body)
	if withURL, is := errors.AsType[*url.Error](err); is {
		return withURL.Err // the URL may hold a secret
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d", resp.StatusCode)
	}
	return nil
}
