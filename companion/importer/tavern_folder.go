package importer

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// tavernLayout reads a SillyTavern user folder: worlds, cards, then each chat as
// one with the character whose file has its folder's name.
func tavernLayout(root, name string) (reader, string, int) {
	switch {
	case isAt(root, name, "settings.json"):
		return (*pass).readTavernSettings, "", 0
	case isAt(root, name, "worlds/*.json"):
		return (*pass).readWorld, stem(name), 0
	case isAt(root, name, "characters/*.png", "characters/*.json", "characters/*.charx"):
		return (*pass).readCharacter, stem(name), 1
	case isAt(root, name, "chats/*/*.jsonl"):
		return (*pass).readTavernChat, path.Base(path.Dir(name)), 2
	case isAt(root, name, "group chats/*.jsonl"):
		return (*pass).readTavernGroup, "group chats", 2
	}
	return nil, "", 0
}

// A tavernFolder holds a user folder's worlds until it is known whose they are.
type tavernFolder struct {
	worlds map[string]*world // by name
	global []string          // those switched on for every character; nil if the folder does not say
}

type world struct {
	file   string
	book   *persona.Book
	linked bool // to a character
}

func (p *pass) readTavernSettings(ctx context.Context, s source) error {
	return p.values(ctx, s, func(o object) error {
		if selected := o["world_info_settings"].Get("world_info.globalSelect"); selected.IsArray() {
			p.tavern.global = lists.Map(selected.Array(), gjson.Result.String)
		}
		return nil
	})
}

func (p *pass) readCardFile(s source) (*persona.File, error) {
	r, err := s.open(p.job)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	file, err := persona.Read(r)
	if err != nil {
		return nil, err
	}
	for _, warning := range file.Warnings {
		// A card's wish for its world is met where the folder has it.
		if file.Card == nil || p.tavern.worlds[linkedWorld(file.Card)] == nil || !strings.Contains(warning, "refers to the world book") {
			p.warnf("%s", warning)
		}
	}
	return file, nil
}

func (p *pass) readWorld(_ context.Context, s source) error {
	file, err := p.readCardFile(s)
	if err == nil && file.Book == nil {
		err = errors.New("this is no world book")
	}
	if err != nil {
		return p.reject(0, err)
	}
	file.Book.Name = s.persona // SillyTavern knows a world by its file
	p.tavern.worlds[s.persona] = &world{file: s.title, book: file.Book}
	return nil
}

func (p *pass) readCharacter(ctx context.Context, s source) error {
	file, err := p.readCardFile(s)
	if err == nil && file.Card == nil {
		err = errors.New("this is no character card")
	}
	if err != nil {
		return p.reject(0, err)
	}
	card := file.Card
	card.PrivateMemory, card.Fiction = true, card.Fiction || p.Fiction
	// SillyTavern uses the linked world, of which the book inside the card is an older copy.
	if w := p.tavern.worlds[linkedWorld(card)]; w != nil {
		w.linked, card.Books = true, []persona.Book{*w.book}
	}
	return p.addPersona(ctx, s.persona, card)
}

func linkedWorld(card *persona.Card) string {
	return gjson.GetBytes(card.Unknown, "[data.extensions.world,extensions.world].0").Str
}

// shareWorlds stores the worlds that SillyTavern had switched on for every character or,
// where that is not known, those that belong to no character.
func (p *pass) shareWorlds(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(p.tavern.worlds)) {
		w := p.tavern.worlds[name]
		switch p.file = w.file; {
		case slices.Contains(p.tavern.global, name), p.tavern.global == nil && !w.linked:
			if err := p.addBook(ctx, w.book); err != nil {
				return err
			}
		case !w.linked:
			p.warnf("the world was not in use, and is left out; `companion persona import` adds it")
		}
	}
	return nil
}

// readTavernChat reads a character's chat. One whose card is gone still stays out of the shared pool.
func (p *pass) readTavernChat(ctx context.Context, s source) error {
	if _, ok := p.partners[s.persona]; !ok {
		id := sessionName("tavern", s.persona)
		p.partners[s.persona] = partner{id, memory.PersonaPool(id), p.Fiction}
		p.warnf("no card of this character was imported; its chats are kept in the pool %s", memory.PersonaPool(id))
	}
	return p.readChats(ctx, s)
}

// readTavernGroup reads a chat with several characters. It is none's own, so it gets a pool that no persona reads.
func (p *pass) readTavernGroup(ctx context.Context, s source) error {
	p.partners[s.persona] = partner{pool: memory.SessionPool("tavern-groups"), fiction: p.Fiction}
	return p.readChats(ctx, s)
}
