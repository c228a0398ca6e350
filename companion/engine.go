package companion

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// Options configures an [Engine].
type Options struct {
	Aux, Vision model.Model
	Hosts       []Host
	Context     int
	Zone        *time.Location
	Language    string
	Logger      *slog.Logger
	Now         func() time.Time

	ReviewedOnly, NoTools, NoMood, NoContinuity, NoPictures, NoTrace, NoTraceText bool
}

// An Engine runs turns.
type Engine struct{}

// New returns an engine.
func New(m model.Model, store *memory.Store, opts *Options) *Engine { return &Engine{} }

// Chat answers.
func (e *Engine) Chat(ctx context.Context, in Input, emit func(model.Delta) error) (*Reply, error) {
	return nil, errors.ErrUnsupported
}

// Prepare prepares.
func (e *Engine) Prepare(ctx context.Context, in Input) (*Turn, error) {
	return nil, errors.ErrUnsupported
}

// Record records.
func (e *Engine) Record(ctx context.Context, t *Turn, seen *model.Response) (*Reply, error) {
	return nil, errors.ErrUnsupported
}

// Rewrite rewrites.
func (e *Engine) Rewrite(ctx context.Context, t *Turn, draft *model.Response, ranTools bool, emit func(model.Delta) error) (*model.Response, error) {
	return nil, errors.ErrUnsupported
}

// Greet greets.
func (e *Engine) Greet(ctx context.Context, in Input) (string, error) {
	return "", errors.ErrUnsupported
}

// Flush flushes.
func (e *Engine) Flush(ctx context.Context) error { return nil }

// Health reports.
func (e *Engine) Health(ctx context.Context) Health { return Health{} }
