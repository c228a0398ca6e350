package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestIngestedMessagesAreFoundAtOnceByTheirOwnerAlone(t *testing.T) {
	is, s := is.New(t), serve(t, nil, nil)
	const body = `{"messages":[{"id":"m1","text":"下周三要去医院复查膝盖"},{"id":"m2","session":"b","text":"I took up squash"}]}`
	_, counts := s.call("/v1/ingest", "\uFEFF"+body)
	is.Equal(counts.Get(`[added,known]`).Raw, `[2,0]`)
	_, counts = s.call("/v1/ingest", body)
	is.Equal(counts.Get(`[added,known]`).Raw, `[0,2]`)

	_, found := s.call("/v1/recall", `{"query":"膝盖复查是哪天"}`)
	is.Equal(found.Get("hits.0.sources.0").Str, "m1")
	is.True(strings.Contains(found.Get("text").Str, "复查膝盖"))
	_, found = s.call("/v1/recall", `{"query":"膝盖复查是哪天"}`, "Authorization", "Bearer guest")
	is.Equal(found.Get("hits").Raw, `[]`)
}

func TestIngestRefusesAnotherPool(t *testing.T) {
	is, s := is.New(t), serve(t, nil, nil)
	_, refusal := s.call("/v1/ingest", `{"messages":[{"text":"壁球"},{"text":"壁球很好玩","Pool":"private"}]}`)
	is.True(strings.HasPrefix(refusal.Get("error.message").Str, "messages[1]: pool"))
	_, found := s.call("/v1/recall", `{"query":"壁球"}`)
	is.Equal(found.Get("hits").Raw, `[]`)
}

func TestRecallGivesKHits(t *testing.T) {
	is, s := is.New(t), serve(t, nil, nil)
	var lines []string
	for i := range 40 {
		lines = append(lines, fmt.Sprintf(`{"session":"s%d","text":"My cello lesson number %d went on for %d minutes"}`, i, i, 100+i))
	}
	status, _ := s.call("/v1/ingest", `{"messages":[`+strings.Join(lines, ",")+`]}`)
	is.Equal(status, http.StatusOK)
	for _, k := range []int64{1, 30} {
		_, found := s.call("/v1/recall", fmt.Sprintf(`{"query":"cello lesson","k":%d}`, k))
		is.Equal(found.Get("hits.#").Int(), k)
	}
}
