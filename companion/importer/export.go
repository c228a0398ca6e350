package importer

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// exportFormat is the version that every line of an export carries. A line without one is version 1.
const exportFormat = 2

// An exportLine is one line of an export. A live message stands at the top level, as
// in any file to import. All else is wrapped, so a reader of "text" sees only the conversation.
type exportLine struct {
	Format int `json:"format"`
	*memory.Message
	Retired *memory.Message `json:"retired,omitempty"` // replaced, or erased and so without its text
	Memory  *exportedMemory `json:"memory,omitempty"`
	Record  *exportedRecord `json:"record,omitempty"`
	Owner   *memory.Owner   `json:"owner,omitempty"`
}

// An exportedMemory hides the numbers that mean something in one store only.
type exportedMemory struct {
	memory.Memory
	Version int64 `json:"version,omitempty"`
	Num     int64 `json:"num,omitempty"`
}

// An exportedRecord is a record that names its sources by id, since numbers differ from store to store.
type exportedRecord struct {
	Kind    string          `json:"kind"`
	Own     bool            `json:"own,omitempty"` // the kind is one of this module's, not a caller's; since format 2
	Key     string          `json:"key"`
	Pool    string          `json:"pool,omitempty"`
	Scene   string          `json:"scene,omitempty"`
	Labels  memory.Labels   `json:"labels,omitempty"`
	Due     time.Time       `json:"due,omitzero"`
	Sources []reference     `json:"sources,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	Bytes   []byte          `json:"bytes,omitempty"` // in place of Data, where that would not keep them exactly
}

// A reference names a message or a memory.
type reference struct {
	Pool    string `json:"pool,omitempty"`
	Session string `json:"session,omitempty"`
	Message string `json:"message,omitempty"`
	Memory  string `json:"memory,omitempty"`
}

// Export writes all that an owner has, in every pool, as JSON Lines that [Import]
// reads: name, language and zone, messages, memories, and records such as personas.
// Indexes, vectors, review jobs and the undo journal are not included.
func Export(ctx context.Context, w io.Writer, store *memory.Store, owner string) error {
	v := memory.Scope{Owner: owner}.Everything()
	buffered := bufio.NewWriter(w)
	enc := json.NewEncoder(buffered)
	enc.SetEscapeHTML(false)
	write := func(line exportLine) error {
		line.Format = exportFormat
		return enc.Encode(line)
	}

	about, err := store.Owner(ctx, v)
	if about.Forgets = 0; err == nil && about != (memory.Owner{}) {
		err = write(exportLine{Owner: &about})
	}
	if err != nil {
		return err
	}
	// Memories are read before messages, so that all their evidence is written even while a server adds more.
	memories, err := lists.Collect(store.Memories(ctx, v, memory.MemoryQuery{}))
	if err != nil {
		return err
	}
	sources := map[int64]reference{}
	for r, err := range store.Records(ctx, v, memory.RecordQuery{}) {
		if err != nil {
			return err
		}
		for _, num := range r.Sources {
			sources[num] = reference{}
		}
	}

	for m, err := range store.Messages(ctx, v, memory.MessageQuery{AllStates: true}) {
		if err != nil {
			return err
		}
		if _, wanted := sources[m.Num]; wanted {
			sources[m.Num] = reference{Pool: m.Pool, Session: m.Session, Message: m.ID}
		}
		line := exportLine{Retired: &m}
		if m.Num = 0; m.State == memory.Live {
			m.State, line = "", exportLine{Message: &m}
		}
		if err := write(line); err != nil {
			return err
		}
	}
	for _, m := range memories {
		sources[m.Num] = reference{Memory: m.ID}
		for i := range m.Evidence {
			m.Evidence[i].Num = 0
		}
		if err := write(exportLine{Memory: &exportedMemory{Memory: m}}); err != nil {
			return err
		}
	}
	for r, err := range store.Records(ctx, v, memory.RecordQuery{}) {
		if err != nil {
			return err
		}
		if record, ok := exportRecord(r, sources); ok && record.travels() {
			if err := write(exportLine{Record: &record}); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

// travels reports whether r is exported and imported. A file must
// neither grant access to a server nor make it send a message again.
func (r exportedRecord) travels() bool { return !r.Own || r.Kind != "token" && r.Kind != "outbox" }

// exportRecord is not ok for a record that rests on something newer than the export.
func exportRecord(r memory.Record, sources map[int64]reference) (_ exportedRecord, ok bool) {
	record := exportedRecord{Key: r.Key, Pool: r.Scope.Pool, Scene: r.Scene, Labels: r.Labels, Due: r.Due}
	record.Kind, record.Own = strings.CutPrefix(r.Kind, backend.OwnKinds)
	for _, num := range r.Sources {
		if sources[num] == (reference{}) {
			return record, false
		}
		record.Sources = append(record.Sources, sources[num])
	}
	var compact bytes.Buffer
	if json.Compact(&compact, r.Data) == nil && bytes.Equal(compact.Bytes(), r.Data) && utf8.Valid(r.Data) {
		record.Data = r.Data
	} else {
		record.Bytes = r.Data
	}
	return record, true
}
