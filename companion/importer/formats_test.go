package importer_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

const chatGPT = `[
{"title":"牙","id":"c1","create_time":1709274000.5,"current_node":"a2","mapping":{
  "root":{"parent":null,"message":null},
  "sys":{"parent":"root","message":{"author":{"role":"system"},"content":{"content_type":"text","parts":["Be kind."]}}},
  "custom":{"parent":"sys","message":{"author":{"role":"user"},"content":{"content_type":"user_editable_context"}}},
  "hidden":{"parent":"custom","message":{"author":{"role":"user"},"metadata":{"is_visually_hidden_from_conversation":true},"content":{"content_type":"text","parts":["x"]}}},
  "u":{"parent":"hidden","message":{"author":{"role":"user"},"create_time":null,"content":{"content_type":"multimodal_text","parts":[{"content_type":"image_asset_pointer"},"我昨天拔了智齿"]}}},
  "a1":{"parent":"u","message":{"author":{"role":"assistant"},"create_time":1709274010,"content":{"content_type":"text","parts":["first try"]}}},
  "call":{"parent":"u","message":{"author":{"role":"assistant"},"recipient":"web","content":{"content_type":"text","parts":["search"]}}},
  "think":{"parent":"call","message":{"author":{"role":"assistant"},"content":{"content_type":"thoughts"}}},
  "a2":{"parent":"think","message":{"author":{"role":"assistant"},"recipient":"all","create_time":1709274020,"content":{"content_type":"text","parts":["疼吗"]}}}}},
{"title":null,"id":"c2","create_time":1709274100,"mapping":null},
{"title":"private","id":"c3","is_do_not_remember":true,"current_node":"u","mapping":{"u":{"message":{"author":{"role":"user"},"content":{"content_type":"text","parts":["secret"]}}}}},
{"title":"a cycle","id":"c4","current_node":"u","mapping":{"u":{"parent":"u","message":{"author":{"role":"user"},"content":{"content_type":"text","parts":["round"]}}}}}
]`

func zipOf(t *testing.T, files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		w, err := archive.Create(name)
		is.New(t).NoErr(err)
		_, err = w.Write([]byte(content))
		is.New(t).NoErr(err)
	}
	is.New(t).NoErr(archive.Close())
	return data.String()
}

func TestChatGPTExport(t *testing.T) {
	for name, content := range map[string]string{
		"array":           chatGPT,
		"wrapped":         strings.ReplaceAll(`{"version":1,"conversations":`+chatGPT+`}`, "\n", ""),
		"no current node": strings.Replace(chatGPT, `"current_node":"a2",`, "", 1),
		"archive":         zipOf(t, map[string]string{"user.json": `{"id":"u"}`, "shared_conversations.json": "[1]", "conversations.json": chatGPT}),
		"split archive":   zipOf(t, map[string]string{"export/conversations-000.json": chatGPT, "export/conversations-001.json": "[]", "__MACOSX/conversations.json": "x"}),
	} {
		t.Run(name, func(t *testing.T) {
			is, h := is.New(t), newHome(t)
			path := h.file("export", content)
			h.load(path)
			is.Equal(h.said(), []string{"user: 我昨天拔了智齿", "assistant: 疼吗", "user: round"})
			first, reply := h.messages()[0], h.messages()[1]
			is.Equal(first.Time.Format(time.RFC3339Nano), "2024-03-01T14:20:00.5+08:00") // the conversation's, for want of its own
			is.Equal(first.Attachments, []memory.Attachment{{Type: "image"}})
			is.Equal([]string{reply.Session, reply.ID, reply.Parent}, []string{"c1", "a2", "u"})
			is.Equal(h.load(path).Added, 0)
		})
	}
}

const openAIList = `[
  {"role":"developer","content":"Be kind."},
  {"role":"user","content":[{"type":"text","text":"天气如何"},{"type":"image_url","image_url":{"url":"data:,"}}]},
  {"role":"assistant","content":null,"tool_calls":[{"id":"1"}]},
  {"role":"tool","tool_call_id":"1","content":"rain"},
  {"role":"assistant","content":"Rain."}
]`

func TestOpenAIStyleLists(t *testing.T) {
	request := `{"model":"m","messages":` + openAIList + `}`
	for name, content := range map[string]string{"bare": openAIList, "request": request, "fine-tuning line": strings.ReplaceAll(request, "\n", "")} {
		t.Run(name, func(t *testing.T) {
			is, h := is.New(t), newHome(t)
			is.Equal(h.load(h.file("a.json", content)).Skipped, 3)
			grown := strings.Replace(content, `"Rain."}`, `"Rain."},{"role":"user","content":"好"}`, 1)
			is.Equal(h.load(h.file("b.json", grown)).Appended, memory.Appended{Added: 1, Known: 2})
			is.Equal(h.said(), []string{"user: 天气如何", "assistant: Rain.", "user: 好"})
		})
	}
}

// dshLog has the shape of a log that DSH 0.1.0-rc.8 wrote for a turn with one tool step.
const dshLog = `{"type":"session","version":0,"id":"session-1","createdAt":1709274000000,"cwd":"/ws","delegationDepth":0}
{"type":"agent/inbox/spliced","seq":0,"time":1709274000001,"data":{"inserted":[{"content":[{"type":"text","text":"我养了猫"}],"source":{"kind":"user"},"id":"u"}]}}
{"type":"user/message","seq":1,"time":1709274000002,"data":{"content":[{"type":"text","text":"我养了猫"}],"source":{"kind":"user"},"role":"user","id":"u"}}
{"type":"user/message","seq":2,"time":1709274000003,"data":{"content":[{"type":"text","text":"<system-reminder>"}],"source":{"kind":"agent-instructions"},"role":"user","id":"r"}}
{"type":"assistant/message","seq":3,"time":1709274000004,"data":{"message":{"content":[{"type":"text","text":"Let me look."},{"type":"tool-call","id":"c"}],"id":"a1"}}}
{"type":"tool/result","seq":4,"time":1709274000005,"data":{"message":{"role":"user","content":[{"type":"tool-result"}]}}}
{"type":"text-chunks","seq0":5,"time0":1709274000006,"data":{"texts":["真","可","爱"]}}
{"type":"assistant/message","seq":8,"time":1709274000007,"data":{"message":{"content":[{"type":"reasoning","text":"hm"},{"type":"text","text":"真可爱"}],"id":"a2"}}}
{"type":"turn/end","seq":9,"time":1709274000008,"data":{"reason":{"kind":"completed"}}}
`

func TestDSHSessionLogs(t *testing.T) {
	is, h := is.New(t), newHome(t)
	packer, err := zstd.NewWriter(nil)
	is.NoErr(err)
	var frames []byte
	for line := range strings.Lines(dshLog) {
		frames = packer.EncodeAll([]byte(line), frames)
	}
	h.file("sessions/--ws--/session-1/session.jsonl.zstd", string(frames))
	h.file("sessions/--ws--/session-2/session.jsonl", strings.NewReplacer("session-1", "session-2", `"delegationDepth":0`, `"delegationDepth":1`).Replace(dshLog))
	h.file("sessions/--ws--/session-3/session.jsonl", strings.NewReplacer("session-1", "session-3", `"cwd"`, `"seedLength":10,"cwd"`).Replace(dshLog))
	h.file("profiles/web/package.json", `{"private":true}`)
	h.load(h.dir)
	is.Equal(h.said(), []string{"user: 我养了猫", "assistant: 真可爱"}) // nothing of the sub-agent or the fork
	is.Equal(h.messages()[1].Session, "session-1")

	torn := newHome(t)
	path := torn.file("session.jsonl.zstd", string(frames[:len(frames)-10]))
	torn.refuses(9, "unexpected EOF", path)
	torn.opts.SkipBad = func(*importer.LineError) {}
	is.Equal(torn.load(path).Added, 1)
}
