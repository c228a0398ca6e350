package importer_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const tavernChat = `{"user_name":"unused","character_name":"unused","chat_metadata":{}}
{"name":"阿狸","is_user":false,"send_date":"June 19, 2023 2:20pm","mes":"你来啦","swipes":["走开","你来啦"],"swipe_id":1,"extra":{"reasoning":"hm"}}
{"name":"Lin","is_user":true,"send_date":1687155660000,"mes":"I found the key"}
{"name":"System","is_system":true,"send_date":"2023-6-19@14h22m00s","mes":"a note"}
`

func (h *home) persona(name string) *persona.Card {
	h.t.Helper()
	p, err := catalog.New(h.store, nil).For(owner.Owner, "").Get(h.t.Context(), name)
	if err != nil {
		h.t.Fatal(err)
	}
	return p.Card
}

func TestTavernBranchesAddOnlyWhatIsNew(t *testing.T) {
	is, h := is.New(t), newHome(t)
	trunk := h.file("a.jsonl", tavernChat+`{"name":"阿狸","send_date":"2023-06-19T06:23:00Z","mes":"开门吧"}`)
	_, headless, _ := strings.Cut(tavernChat, "\n")
	branch := h.file("a - Branch #1.jsonl", headless+`{"name":"阿狸","send_date":"2023-06-19T06:24:00Z","mes":"别开门"}`)
	is.Equal(h.load(trunk, branch).Appended, memory.Appended{Added: 4, Known: 2})
	is.Equal(h.said(), []string{"assistant: 你来啦", "user: I found the key", "assistant: 开门吧", "assistant: 别开门"})
	all := h.messages()
	is.Equal(all[0].Time.Format(time.RFC3339), "2023-06-19T14:20:00+08:00")
	is.Equal(all[3].Parent, all[1].ID)
}

func TestTavernUserFolder(t *testing.T) {
	is, h := is.New(t), newHome(t)
	file, err := persona.Read(strings.NewReader(`{"spec":"chara_card_v2","data":{"name":"阿狸","description":"一只狐狸","extensions":{"world":"森林"}}}`))
	is.NoErr(err)
	png, err := file.Card.Export(persona.PNG)
	is.NoErr(err)
	world := `{"entries":{"0":{"uid":0,"key":["树"],"content":"古树"}}}`
	for name, content := range map[string]string{
		"characters/fox.png": string(png), "characters/fox/smile.png": "a sprite", "chats/fox/1.jsonl": tavernChat,
		"worlds/森林.json": world, "worlds/everywhere.json": world, "worlds/unused.json": world,
		"settings.json":      `{"world_info_settings":{"world_info":{"globalSelect":["everywhere"]}}}`,
		"chats/gone/1.jsonl": tavernChat, "group chats/1.jsonl": tavernChat, "backups/old.jsonl": "rubbish", "secrets.json": "{}",
	} {
		h.file("data/default-user/"+name, content)
	}
	h.opts.Fiction, h.opts.DryRun = true, true
	dry := h.load(h.dir)
	is.Equal(h.export(), "")
	h.opts.DryRun = false
	report := h.load(h.dir)
	is.Equal(dry, report)
	is.Equal([]int{report.Added, report.Personas, report.Books, len(report.Warnings)}, []int{6, 1, 1, 2})

	card := h.persona("阿狸")
	is.True(card.OwnsMemory())
	is.Equal(card.Books[0].Name, "森林")
	is.Equal(h.messages()[0].Pool, memory.PersonaPool(card.ID))
	for _, m := range h.messages() {
		is.True(m.Fiction && m.Pool != "") // no story reaches the shared pool
	}
	again := h.load(h.dir)
	is.Equal([]int{again.Added, again.Personas, again.Books}, []int{0, 0, 0})
	is.True(!strings.Contains(h.export(), "走开"))
}

func TestPersonaOption(t *testing.T) {
	is, h := is.New(t), newHome(t)
	path := h.file("a.jsonl", tavernChat)
	h.opts.Persona = "阿狸"
	_, err := h.try(path)
	is.True(errors.Is(err, catalog.ErrNotFound))

	fox, err := catalog.New(h.store, nil).For(owner.Owner, "").Create(t.Context(), &persona.Card{Name: "阿狸", Fiction: true})
	is.NoErr(err)
	h.load(path)
	m := h.messages()[0]
	is.Equal([]any{m.Persona, m.Pool, m.Fiction}, []any{fox.ID, memory.PersonaPool(fox.ID), true})
}

func TestZhushouFolder(t *testing.T) {
	is, h := is.New(t), newHome(t)
	h.file("assistants/asst_1.json", `{
  "id": "asst_1", "profile": {"name": "小满", "avatar": "https://example.com/a.png", "tags": ["日常"]},
  "modelParams": {"provider": null, "model": "", "temperature": 0, "topP": 1, "reasoningEffort": "off", "maxTokens": null, "stream": true, "contextLimit": 20},
  "systemPrompt": {"template": "你住在{{city}}。", "customVariables": {"city": "厦门"}},
  "quickReplies": [{"label": "早", "text": "早上好"}],
  "injections": [{"role": "system", "position": "after", "trigger": "always", "keywords": [], "enabled": true, "content": "少说话。"}],
  "worldbook": [{"keys": ["海"], "content": "海很近。", "priority": 3, "position": "before", "enabled": true}],
  "skills": [{"name": "pdf", "enabled": false}], "memory": {"enabled": true, "globalMemory": false, "useChatHistory": true}
}`)
	h.file("global-memory.jsonl", `{"id":"mem_1","content":"用户不吃香菜","ts":1709274000000}`)
	h.file("memory/asst_1.jsonl", `{"id":"mem_2","content":"约好周末看海","ts":1709274000000}`)
	h.file("selection.json", `{"sessions":{"session-1":{"assistantId":"asst_1"},"session-2":{"assistantId":null}}}`)
	h.file("settings.json", `{"userName":""}`)
	is.Equal(h.load(h.dir).Personas, 1)

	card := h.persona("小满")
	renderer := persona.NewRenderer(card)
	system := renderer.Stable(persona.Env{}, "").System
	is.True(strings.Contains(system, "你住在厦门。") && strings.Contains(system, "少说话。"))
	is.True(strings.Contains(renderer.Turn(persona.Env{}, []persona.Message{{Role: persona.User, Text: "去看海"}}).Wrap("去看海"), "海很近。"))
	is.Equal([]any{*card.Model.Temperature, card.Model.Effort, card.AllowsSkill("pdf"), card.Avatar}, []any{0.0, "none", false, ""})
	is.Equal(h.said(), []string{"user: 用户不吃香菜", "user: 约好周末看海"})
	is.Equal([]string{h.messages()[0].Pool, h.messages()[1].Pool}, []string{"", memory.PersonaPool(card.ID)})
	chosen, err := catalog.New(h.store, nil).For(owner.Owner, "").Selection(t.Context(), "session-1")
	is.NoErr(err)
	is.Equal(chosen, card.ID)
	is.Equal(h.load(h.dir).Added, 0)
}
