package memory

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/lists"
)

// maxVectorWidth is the limit on a vector's dimensions.
const maxVectorWidth = 16384

// ErrVectorWidth is returned for a vector that is not as wide as those stored under its model's name.
var ErrVectorWidth = errors.New("the vector's width differs from the stored ones")

// A Vector is the embedding of the message or memory with the same Num.
//
// Vectors feed indexes. As with [Index.Changes], they are read by owner and no view limits them.
type Vector struct {
	Num    int64
	Values []float32
}

// Unembedded is a live message or a memory that has no vector from some model.
type Unembedded struct {
	Num      int64
	Speaker  string // of a message
	Text     string // a message's text and attachment descriptions, or a memory's summary and detail
	IsMemory bool
}

// unembedded returns the first items, by Num, that match the condition and lack a vector from model.
func (t *tx) unembedded(model, condition string, num int64, limit int) (items []Unembedded) {
	for _, m := range t.messages(`AND `+condition+` AND state = 'live' AND `+lacksVector("messages")+` ORDER BY num LIMIT ?`, num, model, limit) {
		descriptions := lists.Map(m.Attachments, func(a Attachment) string { return a.Description })
		items = append(items, Unembedded{Num: m.Num, Speaker: m.Speaker, Text: joinLines(append([]string{m.Text}, descriptions...)...)})
	}
	for _, m := range t.memories(`AND `+condition+` AND `+lacksVector("memories")+` ORDER BY num LIMIT ?`, num, model, limit) {
		items = append(items, Unembedded{Num: m.Num, Text: joinLines(m.Summary, m.Detail, joinLines(m.Situations...)), IsMemory: true})
	}
	slices.SortFunc(items, func(a, b Unembedded) int { return cmp.Compare(a.Num, b.Num) })
	return items[:min(limit, len(items))]
}

// lacksVector is a condition on a row of table. Its argument is the model.
func lacksVector(table string) string {
	return `NOT EXISTS (SELECT 1 FROM vectors v WHERE v.owner = ` + table + `.owner AND v.num = ` + table + `.num AND v.model = ?)`
}

func joinLines(parts ...string) string { return strings.TrimSpace(strings.Join(parts, "\n")) }

// Unembedded returns at most limit of owner's items that have no vector from model
// and a Num above after, in order of Num. Text is empty for a bare attachment.
func (ix Index) Unembedded(ctx context.Context, owner, model string, after int64, limit int) (items []Unembedded, err error) {
	err = ix.store.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		items = t.unembedded(model, "num > ?", after, pageSize(limit))
		return nil
	})
	return items, wrap("list items without vectors", err)
}

func pageSize(limit int) int {
	if limit <= 0 {
		return batchSize
	}
	return limit
}

// PutVectors stores values[i] as the vector of items[i], and returns how many it stored.
// It skips an item that has changed, gone or got its vector since it was listed. A vector
// that is empty, zero or not finite is noted as missing for good, and is never returned.
func (ix Index) PutVectors(ctx context.Context, owner, model string, items []Unembedded, values [][]float32) (saved int, err error) {
	err = ix.store.write(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		if model == "" || len(items) != len(values) {
			return invalid("a model's name and one vector per item are needed; got %d for %d", len(values), len(items))
		}
		if err := checkNames("model", model); err != nil {
			return err
		}
		width := t.vectorWidth(model)
		for i, item := range items {
			data := encodeVector(values[i])
			if n := len(data) / 4; n > maxVectorWidth {
				return invalid("a vector has %d dimensions; the limit is %d", n, maxVectorWidth)
			} else if width = cmp.Or(width, n); n != 0 && n != width {
				return fmt.Errorf("%w: %q gave %d dimensions, and %d before", ErrVectorWidth, model, n, width)
			}
			if now := first(t.unembedded(model, "num = ?", item.Num, 1)); now != nil && *now == item {
				saved += t.exec(`INSERT INTO vectors (owner, num, model, seq, width, data) VALUES (?, ?, ?, ?, ?, ?)`,
					owner, item.Num, model, t.next(), len(data)/4, data)
			}
		}
		return nil
	})
	if err != nil {
		return 0, wrap("save vectors", err)
	}
	return saved, nil
}

func (t *tx) vectorWidth(model string) int {
	return int(t.int(`SELECT width FROM vectors WHERE owner = ? AND model = ? AND width > 0 ORDER BY seq LIMIT 1`, t.owner, model))
}

// encodeVector gives no bytes for a vector that has no direction.
func encodeVector(values []float32) []byte {
	data, size := make([]byte, 0, 4*len(values)), 0.0
	for _, v := range values {
		data, size = binary.LittleEndian.AppendUint32(data, math.Float32bits(v)), size+math.Abs(float64(v))
	}
	if size == 0 || math.IsNaN(size) || math.IsInf(size, 0) {
		return data[:0]
	}
	return data
}

func decodeVector(data []byte) []float32 {
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values
}

// A VectorPage is one page of an owner's vectors, in the order of storing.
type VectorPage struct {
	Vectors []Vector
	Next    Cursor // where to go on, now or later
	More    bool   // whether another page may be ready
}

// Vectors returns at most limit of owner's vectors from model that were stored since after.
// It does not report deletions: an index learns of those from [Index.Changes].
func (ix Index) Vectors(ctx context.Context, owner, model string, after Cursor, limit int) (page VectorPage, err error) {
	page.Next, limit = after, pageSize(limit)
	err = ix.store.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		t.query(`SELECT seq, num, data FROM vectors WHERE owner = ? AND model = ? AND seq > ? AND width > 0 ORDER BY seq LIMIT ?`,
			[]any{owner, model, int64(after), limit}, func(r backend.Row) {
				page.Next, page.Vectors = Cursor(r.Int(0)), append(page.Vectors, Vector{r.Int(1), decodeVector(r.Bytes(2))})
			})
		return nil
	})
	page.More = len(page.Vectors) == limit
	return page, wrap("read vectors", err)
}

// FetchVectors returns the vectors from model of those of nums that have one.
func (ix Index) FetchVectors(ctx context.Context, owner, model string, nums []int64) (map[int64][]float32, error) {
	const group = 32 // short groups are padded, so that one statement serves all
	query := `SELECT num, data FROM vectors WHERE owner = ? AND model = ? AND width > 0 AND num IN (?` + strings.Repeat(", ?", group-1) + `)`
	found := make(map[int64][]float32, len(nums))
	err := ix.store.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		for part := range slices.Chunk(nums, group) {
			args := []any{owner, model}
			for i := range group {
				args = append(args, part[i%len(part)])
			}
			t.query(query, args, func(r backend.Row) { found[r.Int(0)] = decodeVector(r.Bytes(1)) })
		}
		return nil
	})
	return found, wrap("fetch vectors", err)
}

// VectorStatus says how far one model has got through an owner's items.
type VectorStatus struct {
	Embedded int `json:"embedded"`
	Waiting  int `json:"waiting"`
	Width    int `json:"width"` // 0 until there is a vector
}

// VectorStatus counts owner's items with and without a vector from model.
func (ix Index) VectorStatus(ctx context.Context, owner, model string) (status VectorStatus, err error) {
	err = ix.store.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		status.Width = t.vectorWidth(model)
		status.Embedded = int(t.int(`SELECT count(*) FROM vectors WHERE owner = ? AND model = ?`, owner, model))
		status.Waiting = int(t.int(`SELECT count(*) FROM messages WHERE owner = ? AND state = 'live' AND `+lacksVector("messages"), owner, model) +
			t.int(`SELECT count(*) FROM memories WHERE owner = ? AND status <> '' AND `+lacksVector("memories"), owner, model))
		return nil
	})
	return status, wrap("count vectors", err)
}
