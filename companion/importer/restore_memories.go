package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/memory"
)

// A heldMemory is a memory of an export that waits until its evidence is stored.
type heldMemory struct {
	memory.Memory
	line int
}

// storeMemories stores the queued messages, then the memories that quote them.
func (p *pass) storeMemories(ctx context.Context) error {
	if err := p.flush(ctx); err != nil {
		return err
	}
	// Chapters go last, since the store keeps one only if it has all of its sources.
	isChapter := func(m heldMemory) bool { return m.Kind == memory.Chapter }
	chapters := slices.DeleteFunc(slices.Clone(p.memories), func(m heldMemory) bool { return !isChapter(m) })
	p.memories = append(slices.DeleteFunc(p.memories, isChapter), chapters...)
	for len(p.memories) > 0 {
		pool := p.memories[0].Pool
		var batch []memory.Memory
		for _, m := range p.memories[:min(len(p.memories), batchMessages)] {
			if m.Pool != pool {
				break
			}
			batch = append(batch, m.Memory)
		}
		counts, err := p.store.Admin().RestoreMemories(ctx, p.view(pool), batch)
		if item, bad := errors.AsType[*memory.ItemError](err); bad {
			err = p.reject(p.memories[item.Index].line, item.Err)
			p.memories = slices.Delete(p.memories, item.Index, item.Index+1)
		} else {
			p.report.Memories += counts.Added
			p.memories = p.memories[len(batch):]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkMemories finds, before anything is stored, the memories whose quotes are
// in no message of their file or of the store, as after an edit by hand.
func (p *pass) checkMemories(ctx context.Context, s source) error {
	held := p.memories
	if p.memories = nil; len(held) == 0 {
		return nil
	}
	quoted := map[reference]*memory.Message{}
	for _, m := range held {
		for _, e := range m.Evidence {
			quoted[reference{Pool: m.Pool, Session: e.Session, Message: e.Message}] = nil
		}
	}
	if err := p.findQuoted(s, quoted); err != nil {
		return err
	}
	for _, m := range held {
		_, err := p.store.Memory(ctx, p.view(m.Pool), m.ID)
		if errors.Is(err, memory.ErrNotFound) {
			if err = p.checkQuotes(ctx, m.Memory, quoted); err == nil {
				p.report.Memories++
			} else {
				err = p.reject(m.line, err)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findQuoted reads s again for the messages that quoted names. Bad lines have been reported before.
func (p *pass) findQuoted(s source, quoted map[reference]*memory.Message) error {
	r, err := s.open(io.Discard)
	if err != nil {
		return err
	}
	defer r.Close()
	for value := range jsonfile.Values(r, p.encoding) {
		o, _ := parseObject(value.JSON)
		if o.has("retired") {
			o, _ = objectOf(o["retired"])
		}
		m, _ := o.message(p.Zone, p.Dates)
		ref := reference{Pool: cmp.Or(m.Pool, p.scope.Pool), Session: m.Session, Message: m.ID}
		if _, wanted := quoted[ref]; wanted {
			quoted[ref] = &m
		}
	}
	return nil
}

func (p *pass) checkQuotes(ctx context.Context, m memory.Memory, quoted map[reference]*memory.Message) error {
	if m.ID == "" || m.Status == "" || strings.TrimSpace(m.Summary) == "" {
		return errors.New("a memory needs an id, a status and a summary")
	}
	for _, e := range m.Evidence {
		source := quoted[reference{Pool: m.Pool, Session: e.Session, Message: e.Message}]
		if source == nil {
			stored, err := p.store.Message(ctx, memory.Scope{Owner: p.scope.Owner, Pool: m.Pool}.View(), e.Session, e.Message)
			if err != nil {
				return fmt.Errorf("memory %.40q quotes message %.60q: %w", m.ID, e.Message, err)
			}
			source = &stored
		}
		describes := func(a memory.Attachment) bool { return strings.Contains(a.Description, e.Quote) }
		if source.State != memory.Erased && !strings.Contains(source.Text, e.Quote) && !slices.ContainsFunc(source.Attachments, describes) {
			return fmt.Errorf("a quote of memory %.40q is not in message %.60q", m.ID, e.Message)
		}
	}
	return nil
}
