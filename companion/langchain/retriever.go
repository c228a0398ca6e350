package langchain

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tmc/langchaingo/schema"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/recall"
)

// hitTokens is the most that a document shows of a message or a memory.
const hitTokens = 400

// GetRelevantDocuments returns the messages and memories that bear on query, best first. A document's content is
// one dated quotation, marked if it is outdated or unverified, and with secrets masked. Its metadata has
// "sources" (message ids), "session", "time", "marks" and, for a memory, "memory" (its id) and "kind".
func (m *Memory) GetRelevantDocuments(ctx context.Context, query string) ([]schema.Document, error) {
	q, err := m.kit.Query(ctx, m.view, query)
	if err != nil || plain.Blank(query) {
		return nil, err
	}
	q.Text, q.Asked, q.Limit = query, true, cmp.Or(m.opts.Limit, recall.DefaultLimit)
	q.Tokens = (q.Limit + 1) * hitTokens // so that the limit, not the budget, ends the list
	found, err := m.kit.Ranker.Recall(ctx, m.view, q)
	if err != nil {
		return nil, err
	}
	documents := make([]schema.Document, len(found.Hits))
	for i, hit := range found.Hits {
		marks := lists.Map(hit.Marks, func(mark recall.Mark) string { return string(mark) })
		metadata := map[string]any{"sources": hit.Sources, "session": hit.Session, "time": hit.Mentioned, "marks": marks}
		by := string(hit.Role)
		switch {
		case hit.Memory != "":
			by, metadata["memory"], metadata["kind"] = string(hit.Kind), hit.Memory, string(hit.Kind)
		case hit.SpeakerID != "":
			by = prompt.Who(hit.SpeakerID, hit.Speaker)
		}
		about := append([]string{hit.Mentioned.In(q.Now.Location()).Format(time.DateOnly), by}, marks...)
		documents[i] = schema.Document{Score: float32(hit.Score), Metadata: metadata,
			PageContent: fmt.Sprintf("[%s] %s", strings.Join(about, ", "), prompt.Excerpt(hit.Text, hitTokens))}
	}
	return documents, nil
}
