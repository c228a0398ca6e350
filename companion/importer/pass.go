package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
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
	writing  bool
	report   Report
	firstBad *LineError

	file  string // the place being read
	line  int
	batch []memory.Message // all of one pool and one file
	lines []int
	bytes int

	editable bool // the file's program lets a message change under its id
	changed  int  // messages of the file that did
	others   int  // cards, books and lines of an export, new or not

	people   people
	memories []heldMemory
	tavern   tavernFolder
	partners map[string]partner // by the name that the sources know a persona by
	seen     seen
}

func newPass(j *job, writing bool) *pass {
	p := &pass{job: j, writing: writing, partners: map[string]partner{}, seen: newSeen()}
	p.tavern.worlds, p.people.seen = map[string]*world{}, map[string]map[string]*person{}
	p.people.me = slices.DeleteFunc(lists.Map(j.Me, foldName), plain.Blank)
	return p
}

func (p *pass) run(ctx context.Context) error {
	for _, s := range p.sources.list {
		p.file, p.line, p.editable, p.changed = s.title, 0, false, 0
		before := p.found()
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
		if p.changed > 0 {
			p.warnf("%d messages were imported before with another text or speaker, and stay as they were", p.changed)
		}
		if s.named && p.found() == before {
			p.warnf("%v", ErrNothing)
		}
	}
	if n := len(p.people.seen[namedLines]); n > 1 && len(p.people.me) == 0 {
		p.warnf("%d speakers all count as you; if they are different people, use --me", n)
	}
	return p.shareWorlds(ctx)
}

// found counts what could be imported, whether it is new or not.
func (p *pass) found() int { return p.report.Added + p.report.Known + p.report.Forgotten + p.others }

// conclude finds the faults that only all files together show.
func (p *pass) conclude(paths []string) error {
	if err := p.people.check(); err != nil || p.found() > 0 || len(paths) == 0 {
		return err
	}
	err := ErrNothing
	if p.firstBad != nil {
		err = fmt.Errorf("%w: %d lines are bad, such as %w", err, p.report.Bad, p.firstBad)
	} else if p.report.Skipped > 0 {
		err = fmt.Errorf("%w: %d entries are empty, or no part of a conversation", err, p.report.Skipped)
	} else if p.line == 0 {
		err = fmt.Errorf("the file is empty, so %w", err)
	}
	return &LineError{File: strings.Join(paths, ", "), Err: err}
}

// tolerate counts a message that has changed since an earlier export as known, where that is to be expected.
func (p *pass) tolerate(err error) bool {
	if !p.editable || !errors.Is(err, memory.ErrConflict) {
		return false
	}
	p.report.Known++
	p.changed++
	return true
}

// values calls each for every JSON value of a source. An error that each wraps in
// [inputError] is that line's; any other ends the import.
func (p *pass) values(ctx context.Context, s source, each func(object) error) error {
	r, err := s.open(p.job)
	if err != nil {
		return p.reject(0, err)
	}
	defer r.Close()
	for value, err := range jsonfile.Values(r, p.encoding, "conversations", "chats.list", "left_chats.list") {
		if p.line = value.Line; ctx.Err() != nil {
			return ctx.Err()
		}
		var o object
		if err == nil {
			o, err = parseObject(value.JSON)
		}
		if err == nil {
			if err = each(o); err != nil && !errors.As(err, new(inputError)) {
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
	return nil
}

// inputError marks an error as the fault of what was read.
type inputError struct{ error }

func (b inputError) Unwrap() error { return b.error }

func badf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// reject deals with a bad line of the current file. It returns nil if the import goes on.
func (p *pass) reject(line int, err error) error {
	if bad, ok := errors.AsType[inputError](err); ok {
		err = bad.error
	}
	lineErr := &LineError{p.file, line, err}
	if p.SkipBad == nil {
		return lineErr
	}
	p.report.Bad++
	if p.firstBad = cmp.Or(p.firstBad, lineErr); p.writing || p.DryRun {
		p.SkipBad(lineErr)
	}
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
		if again, err := p.seen.add(m); p.tolerate(err) {
			return nil
		} else if err != nil {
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
	put := p.store.Admin().CheckMessages
	if p.writing {
		put = p.store.Append
	}
	counts, err := put(ctx, p.view(batch[0].Pool), batch...)
	item, bad := errors.AsType[*memory.ItemError](err)
	if !bad {
		p.report.Added += counts.Added
		p.report.Known += counts.Known
		p.report.Forgotten += counts.Forgotten
		if counts.Added > 0 && (p.writing || p.DryRun) {
			p.countElsewhere(ctx, batch)
		}
		return err
	}
	if len(batch) == 1 && p.tolerate(item.Err) {
		return nil
	} else if len(batch) == 1 {
		return p.reject(lines[0], item.Err)
	}
	// Halving finds the bad lines in their order, and keeps the good ones in few transactions.
	half := len(batch) / 2
	if err := p.put(ctx, batch[:half], lines[:half]); err != nil {
		return err
	}
	return p.put(ctx, batch[half:], lines[half:])
}
