package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/memory"
)

// isExported reports whether a line carries a format version.
func isExported(o object) bool { return o["format"].Type == gjson.Number || o["format"].Int() > 0 }

// readExported reads a line of an export. It says itself where it belongs, whatever the options.
func (f *chatFile) readExported(ctx context.Context, o object) (err error) {
	if version := o["format"].Int(); version > exportFormat {
		return badf("the line has format %d, and this version reads up to %d: update companion", version, exportFormat)
	}
	if o.has("memory") || o.has("record") || o.has("owner") {
		f.others++
	}
	switch {
	case o.has("text"):
	case o.has("memory"):
		var m memory.Memory
		if err := o.decode("memory", &m); err != nil {
			return err
		}
		m.Pool = cmp.Or(m.Pool, f.scope.Pool)
		f.memories = append(f.memories, heldMemory{m, f.line})
		return nil
	case o.has("record"):
		return f.restoreRecord(ctx, o)
	case o.has("owner"):
		return f.restoreOwner(ctx, o)
	case o.has("retired"):
		if o, err = objectOf(o["retired"]); err != nil {
			return err
		}
	}
	m, err := o.message(f.Zone, f.Dates)
	if err != nil {
		return err
	}
	m.Scene, m.Pool = cmp.Or(m.Scene, memory.MainScene), cmp.Or(m.Pool, f.scope.Pool)
	f.numbering.Assign(&m)
	return f.add(ctx, m)
}

// restoreOwner fills in what the store does not know of the owner.
func (p *pass) restoreOwner(ctx context.Context, o object) error {
	var from memory.Owner
	if err := o.decode("owner", &from); err != nil {
		return err
	}
	if from.Zone != "" && from.Location(nil) == nil {
		return badf("unknown time zone %.40q", from.Zone)
	}
	if !p.writing {
		return nil
	}
	own, err := p.store.Owner(ctx, p.view(""))
	if err != nil {
		return err
	}
	own.Name, own.Language, own.Zone = cmp.Or(own.Name, from.Name), cmp.Or(own.Language, from.Language), cmp.Or(own.Zone, from.Zone)
	return p.store.SetOwner(ctx, p.view(""), own)
}

// restoreRecord stores a record unless there is one with its key, or a source of it was forgotten.
func (p *pass) restoreRecord(ctx context.Context, o object) error {
	var from exportedRecord
	if err := o.decode("record", &from); err != nil {
		return err
	}
	if from.Kind == "" || strings.HasPrefix(from.Kind, backend.OwnKinds) {
		return badf("the record has no kind, or one with a control character")
	}
	data := slices.Concat(from.Data, from.Bytes)
	if o["format"].Int() < 2 {
		from.Own = backend.OwnInFormat1(from.Kind, from.Key, data)
	}
	if !from.travels() {
		return nil
	}
	if from.Own {
		from.Kind = backend.OwnKinds + from.Kind
	}
	v := p.view(cmp.Or(from.Pool, p.scope.Pool))
	r := memory.Record{Kind: from.Kind, Key: from.Key, Scene: from.Scene, Labels: from.Labels, Due: from.Due, Data: data}
	version, err := p.store.Admin().RecordVersion(ctx, v, r.Kind, r.Key)
	if version != 0 && p.writing && catalog.IsIndex(r) {
		var taken []string
		taken, err = p.shelf().Merge(ctx, r)
		for _, name := range taken {
			p.warnf("%.80q was left out, since a persona or book here has that name; rename that one and import again", name)
		}
	}
	if err != nil || version != 0 {
		return err
	}
	if !p.writing {
		p.report.Records++
		return nil
	}
	if err := p.storeMemories(ctx); err != nil {
		return err
	}
	if r.Sources, err = p.numbers(ctx, from.Sources); err == nil {
		_, err = p.store.PutRecord(ctx, v, r)
	}
	switch {
	case err == nil:
		p.report.Records++
	case errors.Is(err, memory.ErrNotFound), errors.Is(err, memory.ErrStale):
		return nil
	case errors.Is(err, memory.ErrInvalid):
		return inputError{err}
	}
	return err
}

// numbers finds what references name in this store.
func (p *pass) numbers(ctx context.Context, refs []reference) (nums []int64, err error) {
	for _, ref := range refs {
		if ref.Memory != "" {
			m, err := p.store.Memory(ctx, p.view(""), ref.Memory)
			if err != nil {
				return nil, err
			}
			nums = append(nums, m.Num)
			continue
		}
		m, err := p.store.Message(ctx, memory.Scope{Owner: p.scope.Owner, Pool: cmp.Or(ref.Pool, p.scope.Pool)}.View(), ref.Session, ref.Message)
		if err != nil {
			return nil, err
		}
		// The record may hold words that this store has since cut from the message.
		if p.report.Forgotten > 0 && strings.Contains(m.Text, memory.Cut) {
			return nil, memory.ErrNotFound
		}
		nums = append(nums, m.Num)
	}
	return nums, nil
}
