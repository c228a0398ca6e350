package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/memory"
)

var (
	// ErrOption is returned for an option whose value is not known.
	ErrOption = errors.New("bad option")
	// ErrWho is returned, in a [*LineError] that lists the people, if [Options.Me] does not tell who the user is.
	ErrWho = errors.New("it is not clear who you are")
	// ErrNothing is returned, in a [*LineError], if the files hold no history at all. What is stored already counts.
	ErrNothing = errors.New("there is no chat history to import")
)

// Options configures [Import]. A nil *Options means all defaults.
type Options struct {
	Zone     *time.Location // of times that name none; if nil, the system's
	Dates    DateOrder      // how to read 01/02/2024; if empty, such a date is an error
	Encoding string         // of text without a byte order mark, such as "gbk"; if empty, UTF-8
	Persona  string         // the name or id of the persona that the chats were with; if empty, none
	Fiction  bool           // the chats are a story, and say nothing about the user's real life
	DryRun   bool           // check and count, but store nothing

	// Me has the user's names or ids in chats between people. The words of everyone else are stored as theirs.
	// It is needed for Telegram, Discord and mem0 where several people appear.
	Me []string

	// SkipBad, if not nil, is told of each bad line, which is then left out.
	SkipBad func(*LineError)
	// Progress, if not nil, is told how many bytes have been read, of a total that counts every pass.
	Progress func(done, total int64)
	// Stdin is what the path "-" stands for.
	Stdin io.Reader
}

// A Report says what an import stored or, in a dry run, would store.
type Report struct {
	memory.Appended // the messages

	Skipped  int `json:"skipped"`  // entries that are no part of a conversation, such as system prompts
	Bad      int `json:"bad"`      // lines that [Options.SkipBad] was told of
	Memories int `json:"memories"` // this and the next three count new ones only
	Records  int `json:"records"`
	Personas int `json:"personas"`
	Books    int `json:"books"`
	// Elsewhere counts the new messages that another pool has too, such as a private persona's.
	Elsewhere int      `json:"elsewhere,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// A LineError names the place in a file that cannot be imported.
type LineError struct {
	File string
	Line int // counted from 1; 0 for the file as a whole
	Err  error
}

func (e *LineError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

// Import stores the history in the files, folders and zip archives at paths under scope.
//
// It checks everything first, ids against the store included. For a bad line the
// error is a [*LineError], and nothing is stored. It then writes in short transactions:
// if that fails or ctx ends, the report counts what was stored, and another call adds the rest.
func Import(ctx context.Context, store *memory.Store, scope memory.Scope, paths []string, opts *Options) (Report, error) {
	j := &job{Options: *cmp.Or(opts, &Options{}), store: store, scope: scope, personas: catalog.New(store, nil)}
	if err := j.prepare(ctx); err != nil {
		return Report{}, err
	}
	defer j.sources.close()
	for _, path := range paths {
		if err := j.sources.add(path, j.Stdin); err != nil {
			return Report{}, err
		}
	}

	if j.total = j.sources.size; !j.DryRun {
		j.total *= 2
	}
	check := newPass(j, false)
	if err := check.run(ctx); err != nil {
		return Report{}, err
	}
	if err := check.conclude(paths); err != nil {
		return Report{}, err
	}
	if j.DryRun {
		return check.report, nil
	}
	write := newPass(j, true)
	err := write.run(ctx)
	return write.report, err
}

// A job is one call of [Import].
type job struct {
	Options
	store       *memory.Store
	scope       memory.Scope
	personas    *catalog.Catalog
	encoding    encoding.Encoding
	partner     partner
	pools       []memory.ScopeInfo // the owner's, before the import
	sources     sources
	done, total int64
}

// A partner is the persona that a chat was with, and the pool where it belongs.
type partner struct {
	persona, pool string
	fiction       bool
}

func (j *job) prepare(ctx context.Context) (err error) {
	if j.scope.Owner == "" {
		return memory.ErrNoScope
	}
	if j.Dates != "" && j.Dates != DayFirst && j.Dates != MonthFirst {
		return fmt.Errorf("%w: unknown date order %.20q: use dmy or mdy", ErrOption, j.Dates)
	}
	if j.encoding, err = jsonfile.Encoding(j.Encoding); err != nil {
		return fmt.Errorf("%w: %w", ErrOption, err)
	}
	if j.pools, err = j.store.Admin().Pools(ctx, j.scope.Owner); err != nil {
		return err
	}
	j.partner, err = j.findPartner(ctx)
	return err
}

// view returns the owner's view that writes to a pool.
func (j *job) view(pool string) memory.View {
	return memory.Scope{Owner: j.scope.Owner, Pool: pool}.Everything()
}

// Write counts bytes that were read.
func (j *job) Write(data []byte) (int, error) {
	if j.done += int64(len(data)); j.Progress != nil {
		j.Progress(min(j.done, j.total), j.total)
	}
	return len(data), nil
}
