package dsh

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/dsh/internal/notes"
)

// ErrNoCanary is returned by [Pet.CheckMemory] when there is no pass phrase to ask for.
var ErrNoCanary = errors.New("there is no " + notes.CanaryPath)

// CheckDSH returns the generation of the running DSH. If the pet is answered through a session, it also
// opens that and reads its log. The error names the call that does not fit. No model is called.
func (p *Pet) CheckDSH(ctx context.Context) (generation string, err error) {
	client, err := p.dial(ctx)
	if err != nil {
		return "", err
	}
	presets, err := client.Presets(ctx)
	if err != nil || !p.opts.Session {
		return client.Generation(), err
	}
	if !slices.Contains(presets, petPreset) {
		return client.Generation(), errNoPreset
	}
	release, err := p.acquire(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	_, s, err := p.openSession(ctx)
	if err == nil {
		_, err = client.Turn(ctx, s.ID, rand.Text())
	}
	return client.Generation(), err
}

// CheckMemory proves that the workspace's notes reach whoever answers the pet, by asking for the pass phrase in
// memories/.meta/identity-canary.md. That is the session, which must open the file, or else m. Nothing is remembered.
func (p *Pet) CheckMemory(ctx context.Context, m model.Model) error {
	phrase, err := p.passPhrase()
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoCanary
	} else if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, chatLimit, errSlow)
	defer cancel()
	answer, err := p.askPhrase(ctx, m)
	if err != nil {
		return err
	}
	if !strings.Contains(letters(answer), letters(phrase)) || letters(phrase) == "" {
		return fmt.Errorf("the answer did not have the pass phrase of %s", notes.CanaryPath)
	}
	return nil
}

func (p *Pet) askPhrase(ctx context.Context, m model.Model) (string, error) {
	if !p.opts.Session {
		resp, err := m.Generate(ctx, &model.Request{Effort: model.EffortNone, MaxTokens: 200, Messages: []model.Message{
			{Role: model.System, Text: p.directSystem()}, {Role: model.User, Text: p.pick("What is the pass phrase?", "暗号是什么？")}}}, nil)
		if err != nil {
			return "", err
		}
		return resp.Message.Content(), nil
	}
	release, err := p.acquire(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	client, s, err := p.openSession(ctx)
	if err != nil {
		return "", err
	}
	question := fmt.Sprintf(p.pick("Read %s now, since it may have changed. What is the pass phrase?", "请现在读取 %s（它可能改过）。暗号是什么？"), notes.CanaryPath)
	turn, err := p.ask(ctx, client, s.ID, rand.Text(), question, false)
	if err == nil && turn.Tools == 0 { // an earlier check's answer is in its history
		err = fmt.Errorf("the session answered without opening %s", notes.CanaryPath)
	}
	return turn.Reply, err
}

// letters drops what a model may change in repeating a phrase: case, spaces and punctuation.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
