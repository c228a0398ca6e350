package importer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// zhushouLayout reads the dsh-assistant-panel folder of the dsh-zhushou plugin.
func zhushouLayout(root, name string) (reader, string, int) {
	switch {
	case isAt(root, name, "assistants/*.json"):
		return (*pass).readAssistant, stem(name), 0
	case isAt(root, name, "global-memory.jsonl"):
		return (*pass).readNotes, "", 1
	case isAt(root, name, "memory/*.jsonl"):
		return (*pass).readNotes, stem(name), 1
	case isAt(root, name, "selection.json"):
		return (*pass).readSelections, "", 1
	}
	return nil, "", 0
}

func (p *pass) readAssistant(ctx context.Context, s source) error {
	return p.values(ctx, s, func(o object) error { return p.addPersona(ctx, s.persona, assistantCard(o)) })
}

// assistantCard turns the plugin's AssistantConfig into a card.
func assistantCard(o object) *persona.Card {
	profile, params, remembers := o["profile"], o["modelparams"], o["memory"]
	card := &persona.Card{
		Name: profile.Get("name").Str, Tags: texts(profile.Get("tags")),
		System:        o["systemprompt"].Get("template").Str,
		PrivateMemory: isOff(remembers.Get("globalMemory")),
		NoRawRecall:   isOff(remembers.Get("useChatHistory")),
		Variables:     map[string]string{}, Skills: map[string]bool{},
		Model: persona.ModelSettings{
			Temperature: optional(params.Get("temperature")), TopP: optional(params.Get("topP")),
			Effort:    strings.NewReplacer("auto", "", "off", "none").Replace(params.Get("reasoningEffort").Str),
			MaxTokens: int(params.Get("maxTokens").Int()), History: int(params.Get("contextLimit").Int()),
		},
	}
	if avatar := profile.Get("avatar").Str; strings.HasPrefix(avatar, "data:") {
		card.Avatar = avatar
	}
	if isOff(params.Get("stream")) {
		card.Model.Stream = new(false)
	}
	for name, value := range o["systemprompt"].Get("customVariables").ForEach {
		card.Variables[name.Str] = value.String()
	}
	for _, skill := range o["skills"].Array() {
		card.Skills[skill.Get("name").Str] = !isOff(skill.Get("enabled"))
	}
	for _, reply := range o["quickreplies"].Array() {
		card.QuickReplies = append(card.QuickReplies, persona.QuickReply{Label: reply.Get("label").Str, Text: reply.Get("text").Str})
	}
	for _, in := range o["injections"].Array() {
		card.Injections = append(card.Injections, persona.Injection{
			Text: in.Get("content").Str, Role: persona.Role(in.Get("role").Str), Position: persona.Position(in.Get("position").Str),
			Trigger: persona.Trigger(in.Get("trigger").Str), Keywords: texts(in.Get("keywords")), Disabled: isOff(in.Get("enabled")),
		})
	}
	book := persona.Book{Name: card.Name}
	for _, entry := range o["worldbook"].Array() {
		// A higher priority comes first. The position is before or after the newest message.
		priority := int(entry.Get("priority").Int())
		e := persona.Entry{Content: entry.Get("content").Str, Keys: texts(entry.Get("keys")), Disabled: isOff(entry.Get("enabled")),
			Order: -priority, Priority: &priority, Place: persona.AtDepth}
		if entry.Get("position").Str != "after" {
			e.Depth = 1
		}
		book.Entries = append(book.Entries, e)
	}
	if len(book.Entries) > 0 {
		card.Books = []persona.Book{book}
	}
	return card
}

func isOff(value gjson.Result) bool { return value.Type == gjson.False }

func optional(value gjson.Result) *float64 {
	if value.Type != gjson.Number {
		return nil
	}
	return &value.Num
}

func texts(list gjson.Result) []string { return lists.Map(list.Array(), gjson.Result.String) }

// readNotes reads a pool of the plugin's memories. They have no evidence, so each becomes
// a message: it is recalled at once, and review can make a memory of it.
func (p *pass) readNotes(ctx context.Context, s source) error {
	pool := p.scope.Pool
	if s.persona != "" {
		pool = memory.PersonaPool(cmp.Or(p.partners[s.persona].persona, s.persona))
	}
	return p.values(ctx, s, func(o object) error {
		note, err := o.text("content")
		at, badTime := o.time(p.Zone, p.Dates, "ts")
		if err = cmp.Or(err, badTime); err != nil {
			return err
		}
		// A note can be edited under its id, so the id is taken from the content.
		m := memory.Message{Session: "dsh-zhushou", Scene: memory.MainScene, Role: memory.User, Pool: pool, Time: at, Text: note}
		new(memory.Numbering).Assign(&m)
		return p.add(ctx, m)
	})
}

// readSelections takes over which assistant each DSH session has, where none is chosen here.
func (p *pass) readSelections(ctx context.Context, s source) error {
	return p.values(ctx, s, func(o object) error {
		sessions := o["sessions"].Map()
		for _, session := range slices.Sorted(maps.Keys(sessions)) {
			with, ok := p.partners[sessions[session].Get("assistantId").Str]
			if !ok || !p.writing {
				continue
			}
			chosen, err := p.shelf().Selection(ctx, session)
			if err == nil && chosen == "" {
				err = p.shelf().Select(ctx, session, with.persona)
			}
			if err != nil && !errors.Is(err, catalog.ErrNotFound) {
				return err
			}
		}
		return nil
	})
}
