package recall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"unicode"

	"github.com/companion-go/companion/internal/flat"
	"github.com/companion-go/companion/memory"
)

// savedFormat names all that the bytes of a saved index depend on. Its number must rise with
// any change to their layout, or to the terms and flags that a text gives.
const savedFormat = "1 " + runtime.GOARCH + " " + unicode.Version

const defaultSaveAfter = 1000

var errOtherFormat = errors.New("another version made it")

// savedVectors says which vectors a saved index holds.
type savedVectors struct {
	Model     string
	First, At memory.Cursor // of the model's first vector, which differs once they have all been made anew, and of the last
}

// Save brings an owner's index up to date and, once it has changed enough (see [Options.SaveAfter]), keeps it
// beside the store, so that the next process starts at once. [Ranker.Run] and [Ranker.Sync] do so too.
func (r *Ranker) Save(ctx context.Context, owner string) error {
	ix, err := r.index(ctx, owner)
	if err != nil {
		return fmt.Errorf("update the search index: %w", err)
	}
	return r.save(ctx, ix)
}

// save writes ix if it is due.
func (r *Ranker) save(ctx context.Context, ix *index) error {
	ix.mu.RLock()
	size := int64(len(ix.slots))
	ix.mu.RUnlock()
	if r.opts.SaveAfter < 0 || size < int64(r.opts.SaveAfter) {
		return nil
	}
	owner, err := r.store.Owner(ctx, memory.Scope{Owner: ix.owner}.Everything())
	if err != nil {
		return err
	}
	// A forget has deleted the file. Otherwise a large index waits longer, as its writing costs more than catching up.
	if ix.savedForgets.Swap(owner.Forgets) == owner.Forgets && ix.unsaved.Load() < max(int64(r.opts.SaveAfter), size/200) {
		return nil
	}
	ix.unsaved.Store(0) // also if it fails: a full disk is not tried every second
	err = r.store.Index().Save(ctx, ix.owner, func(to io.Writer) (memory.Cursor, error) {
		s, err := ix.snapshot(ctx, r.store)
		if err != nil {
			return 0, err
		}
		w := &flat.Writer{To: to}
		w.Encode(savedFormat)
		s.write(w)
		if own, ok := ix.vectors.(ownVectors); ok && r.opts.Embedder != nil {
			w.Encode(savedVectors{r.opts.EmbedModel, s.firstVector, s.vectorsAt})
			own.Write(w, s.holds())
		} else {
			w.Encode(savedVectors{})
		}
		return s.cursor, w.Err
	})
	if errors.Is(err, memory.ErrStale) {
		ix.savedForgets.Store(-1)
		return nil
	}
	return err
}

// saveOrWarn is save for those whose own work has succeeded.
func (r *Ranker) saveOrWarn(ctx context.Context, ix *index) {
	if err := r.save(ctx, ix); err != nil && ctx.Err() == nil {
		r.opts.Logger.Warn("the search index was not saved, so the next start will be slow", "error", err)
	}
}

// open fills a new index from its saved form, the first time that it is called. Without a sound one the index stays empty.
func (r *Ranker) open(ctx context.Context, ix *index) error {
	if ix.opened.Load() {
		return nil
	}
	release, err := ix.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	if ix.opened.Load() {
		return nil
	}
	if err := r.load(ctx, ix); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && !errors.Is(err, memory.ErrNotFound) && !errors.Is(err, errOtherFormat) {
		r.opts.Logger.Warn("the saved search index is of no use, and is built again", "error", err)
	}
	ix.opened.Store(true)
	return nil
}

func (r *Ranker) load(ctx context.Context, ix *index) error {
	if r.opts.SaveAfter < 0 {
		return nil
	}
	owner, err := r.store.Owner(ctx, memory.Scope{Owner: ix.owner}.Everything())
	if err != nil {
		return err
	}
	first, err := r.firstVector(ctx, ix.owner)
	if err != nil {
		return err
	}
	var s snapshot
	var takeVectors func()
	s.cursor, err = r.store.Index().Load(ctx, ix.owner, func(from *io.LimitedReader) error {
		in := &flat.Reader{From: from}
		var format string
		if in.Decode(&format); in.Err == nil && format != savedFormat {
			return errOtherFormat
		}
		s.read(in)
		var v savedVectors
		in.Decode(&v)
		if own, ok := ix.vectors.(ownVectors); ok && first != 0 && v.Model == r.opts.EmbedModel && v.First == first {
			s.firstVector, s.vectorsAt, takeVectors = v.First, v.At, own.Read(in)
		}
		return in.Err
	})
	if err != nil {
		return err
	}
	ix.restore(&s)
	ix.savedForgets.Store(owner.Forgets)
	if takeVectors != nil {
		takeVectors()
		ix.embeddedTo = int64(s.cursor)
		for i := range s.items {
			if num := s.items[i].num; !ix.vectors.(ownVectors).Has(num) {
				ix.embeddedTo = min(ix.embeddedTo, num-1)
			}
		}
		ix.embedAfter.Store(ix.embeddedTo)
	}
	return nil
}

// firstVector returns the cursor of the oldest vector from the embedder's model, or 0.
func (r *Ranker) firstVector(ctx context.Context, owner string) (memory.Cursor, error) {
	if r.opts.Embedder == nil {
		return 0, nil
	}
	page, err := r.store.Index().Vectors(ctx, owner, r.opts.EmbedModel, 0, 1)
	return page.Next, err
}
