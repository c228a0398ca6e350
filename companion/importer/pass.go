package importer

import (
	"context"
	"errors"
	"fmt"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/memory"
)

// A batch ends at either limit.
const (
	batchMessages = 500
	batchBytes    = 4 << 20
)

// A pass goes through all sources once, either to check them or to store them.
type pass struct {
	*job
	writing bool
	report  Report

	file  string // the place being read
	line  int
	batch []memory.Message // all of one pool and one file
	lines []int
	bytes int

	memories []heldMemory
	tavern   tavernFolder
	partners map[string]partner // by the name that the sources know a persona by
	seen     seen
}

func newPass(j *job, writing bool) *pass {
	return &pass{job: j, writing: writing, partners: map[string]partner{}, tavern: newTavernFolder(), seen: newSeen()}
}

func (p *pass) run(ctx context.Context) error {
	for _, s := range p.sources.list {
		p.file, p.line = s.title, 0
		if err := s.read(p, ctx, s); err != nil {
			return err
		}
		if err := p.flush(ctx); err != nil {
			return err
		}
		var err error
		if p.writing {
			err = p.storeMemories(ctx)
		} else {
			err = p.checkMemories(ctx, s)
		}
		if err != nil {
			return err
		}
	}
	return p.shareWorlds(ctx)
}

// values calls each for every JSON value of a source. An error that each wraps in
// [inputError] is that line's; any other ends the import.
func (p *pass) values(ctx context.Context, s source, each func(object) error) error {
	r, err := s.open(p.job)
	if err != nil {
		return p.reject(0, err)
	}
	defer r.Close()
	for value, err := range jsonfile.Values(r, p.encoding, "conversations") {
		if p.line = value.Line; ctx.Err() != nil {
			return ctx.Err()
		}
		var o object
		if err == nil {
			o, err = parseObject(value.JSON)
		}
		if err == nil {
			var bad inputError
			if err = each(o); err != nil && !errors.As(err, &bad) {
				return err
			}
		}
		if err == nil {
			continue
		}
		// An earlier line may be bad too, and comes first.
		if p.SkipBad == nil && !p.writing {
			if err := p.flush(ctx); err != nil {
				return err
			}
		}
		if err := p.reject(p.line, err); err != nil {
			return err
		}
	}
	if p.line == 0 {
		p.warnf("the file is empty")
	}
	return nil
}

// inputError marks an error as the fault of what was read.
type inputError struct{ error }

func (b inputError) Unwrap() error { return b.error }

func badf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// reject deals with a bad line of the current file. It returns nil if the import goes on.
func (p *pass) reject(line int, err error) error {
	var bad inputError
	if errors.As(err, &bad) {
		err = bad.error
	}
	lineErr := &LineError{p.file, line, err}
	if p.SkipBad == nil {
		return lineErr
	}
	p.report.Bad++
	p.SkipBad(lineErr)
	return nil
}

func (p *pass) warnf(format string, args ...any) {
	p.report.Warnings = append(p.report.Warnings, p.file+": "+fmt.Sprintf(format, args...))
}

// add queues a message that has its id and its pool.
func (p *pass) add(ctx context.Context, m memory.Message) error {
	if len(p.batch) >= batchMessages || p.bytes >= batchBytes || len(p.batch) > 0 && p.batch[0].Pool != m.Pool {
		if err := p.flush(ctx); err != nil {
			return err
		}
	}
	if !p.writing {
		if again, err := p.seen.add(m); err != nil {
			return err
		} else if again {
			p.report.Known++
			return nil
		}
	}
	p.batch, p.lines, p.bytes = append(p.batch, m), append(p.lines, p.line), p.bytes+len(m.Text)
	return nil
}

// flush checks or stores the queued messages.
func (p *pass) flush(ctx context.Context) error {
	batch, lines := p.batch, p.lines
	p.batch, p.lines, p.bytes = nil, nil, 0
	return p.put(ctx, batch, lines)
}

func (p *pass) put(ctx context.Context, batch []memory.Message, lines []int) error {
	if len(batch) == 0 {
		return nil
	}
	put := p.store.CheckMessages
	if p.writing {
		put = p.store.Append
	}
	counts, err := put(ctx, p.view(batch[0].Pool), batch...)
	var item *memory.ItemError
	if !errors.As(err, &item) {
		p.report.Added += counts.Added
		p.report.Known += counts.Known
		p.report.Forgotten += counts.Forgotten
		return err
	}
	if len(batch) == 1 {
		return p.reject(lines[0], item.Err)
	}
	// Halving finds the bad lines in their order, and keeps the good ones in few transactions.
	half := len(batch) / 2
	if err := p.put(ctx, batch[:half], lines[:half]); err != nil {
		return err
	}
	return p.put(ctx, batch[half:], lines[half:])
}
