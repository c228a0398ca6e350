package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// maxCard leaves room for a card's files in base64.
const maxCard = 2 * persona.MaxFileSize

func personaRoutes() []Route {
	return []Route{
		JSON("GET /api/personas", "List the personas", personas).Query("limit", "after").Storeless(),
		onPersona("GET /api/personas/{id}", "Show a persona with its card", (*catalog.Shelf).Get).Storeless(),
		JSON("POST /api/personas", "Create a persona", func(c *Call, in newPersona) (wholePersona, error) {
			return c.whole(c.shelf().Create(c, &in.Card))
		}).MaxBody(maxCard),
		JSON("PUT /api/personas/{id}", "Replace a card; refused with 409 if it has changed since it was read", func(c *Call, in personaChange) (wholePersona, error) {
			return c.whole(c.shelf().Update(c, c.Request.PathValue("id"), in.Version, &in.Card))
		}).MaxBody(maxCard),
		JSON("DELETE /api/personas/{id}", "Delete a persona and its private memory, for good", func(c *Call, _ None) (None, error) {
			return None{}, c.shelf().Delete(c, c.Request.PathValue("id"))
		}),
		onPersona("POST /api/personas/{id}/use", "Make a persona the default", func(s *catalog.Shelf, ctx context.Context, id string) (*catalog.Persona, error) {
			if err := s.Use(ctx, id); err != nil {
				return nil, err
			}
			return s.Get(ctx, id)
		}),
		onPersona("POST /api/personas/{id}/copy", "Copy a persona", func(s *catalog.Shelf, ctx context.Context, id string) (*catalog.Persona, error) {
			return s.Copy(ctx, id, "")
		}),
		onPersona("POST /api/personas/{id}/reset", "Return to the card that was built in or imported", (*catalog.Shelf).Reset),
		onPersona("POST /api/personas/{id}/undo", "Take back the last change of a card", (*catalog.Shelf).Undo),
		JSON("POST /api/personas/preview", "Show the prompt that a card gives, and save nothing", previewPrompt).MaxBody(maxCard),
		JSON("POST /api/personas/import", "Import a character card or a world book", importCard).
			Query("file", "name", "overwrite", "persona").MaxBody(persona.MaxFileSize),
		File("GET /api/personas/{id}/export", "Download a card: format is v3 (the default), v2, png or charx", "*/*", exportCard).Query("format"),
		File("GET /api/personas/{id}/avatar", "Show a persona's picture", "image/*", avatar),
	}
}

func (c *Call) owner() (o memory.Owner) {
	if c.Store != nil {
		o, _ = c.Store.Owner(c, c.View) // the shelf reports a broken store
	}
	return o
}

func (c *Call) shelf() *catalog.Shelf {
	return c.Personas.For(c.View.Scope.Owner, cmp.Or(c.owner().Language, c.Language))
}

func (c *Call) env() persona.Env { return persona.Env{User: c.owner().Name, Now: c.Now()} }

func onPersona(pattern, summary string, do func(*catalog.Shelf, context.Context, string) (*catalog.Persona, error)) Route {
	return JSON(pattern, summary, func(c *Call, _ None) (wholePersona, error) {
		return c.whole(do(c.shelf(), c, c.Request.PathValue("id")))
	})
}

type newPersona struct {
	Card persona.Card `json:"card"`
}

type personaChange struct {
	Version int64        `json:"version"`
	Card    persona.Card `json:"card"`
}

type wholePersona struct {
	catalog.Info
	Card         persona.Card         `json:"card"`
	QuickReplies []persona.QuickReply `json:"quick_replies" jsonschema:"With their variables filled in."`
}

func (c *Call) whole(p *catalog.Persona, err error) (wholePersona, error) {
	if err != nil {
		return wholePersona{}, err
	}
	env := c.env()
	return wholePersona{p.Info, *p.Card, convert(All(p.Card.QuickReplies), func(q persona.QuickReply) persona.QuickReply {
		return persona.QuickReply{Label: p.Renderer.Expand(env, q.Label), Text: p.Renderer.Expand(env, q.Text)}
	}).Items}, nil
}

type listedPersona struct {
	catalog.Info
	Emoji     string `json:"emoji,omitempty"`
	AvatarURL string `json:"avatar_url,omitempty"`
}

func personas(c *Call, _ None) (page Page[listedPersona], err error) {
	w, err := c.window()
	if err != nil {
		return page, err
	}
	shelf := c.shelf()
	infos, err := shelf.List(c)
	return convert(cut(w, infos), func(info catalog.Info) listedPersona {
		item := listedPersona{Info: info}
		p, err := shelf.Get(c, info.ID)
		switch {
		case err != nil: // one that cannot be read is still listed, so that it can be deleted
		case strings.HasPrefix(p.Card.Avatar, "data:"):
			item.AvatarURL = fmt.Sprintf("/api/personas/%s/avatar?version=%d", url.PathEscape(info.ID), info.Version)
		default:
			item.Emoji = p.Card.Avatar
		}
		return item
	}), err
}

// avatar goes by the picture's content, since a card may claim any type, one that holds script too.
func avatar(c *Call) error {
	p, err := c.shelf().Get(c, c.Request.PathValue("id"))
	if err != nil {
		return err
	}
	_, encoded, _ := strings.Cut(p.Card.Avatar, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	mediaType := http.DetectContentType(data)
	if err != nil || !strings.HasPrefix(mediaType, "image/") {
		return fmt.Errorf("picture: %w", memory.ErrNotFound)
	}
	c.Writer.Header().Set("Content-Type", mediaType)
	c.Writer.Header().Set("Content-Security-Policy", "sandbox")
	c.Writer.Header().Set("Cache-Control", "no-store")
	_, _ = c.Writer.Write(data) // a client that has gone needs no answer
	return nil
}

type promptRequest struct {
	Card persona.Card `json:"card"`
	Text string       `json:"text,omitempty" jsonschema:"A message to try the world book and the injections on."`
}

type promptPreview struct {
	System   string        `json:"system"`
	Opening  []openingLine `json:"opening"`
	Message  string        `json:"message" jsonschema:"The text with what the card puts around it."`
	Greeting string        `json:"greeting"`
	Lore     []string      `json:"lore"`
	Tokens   int           `json:"tokens" jsonschema:"An estimate."`
	Problem  string        `json:"problem,omitempty" jsonschema:"Why the card cannot be saved. The rest is then empty."`
}

type openingLine struct {
	Role persona.Role `json:"role"`
	Text string       `json:"text"`
}

func previewPrompt(c *Call, in promptRequest) (promptPreview, error) {
	out := promptPreview{Opening: []openingLine{}, Lore: []string{}}
	if problem := in.Card.Validate(); problem != nil {
		out.Problem = problem.Error()
		return out, nil //nolint:nilerr // a draft is often invalid while it is typed
	}
	books, err := c.shelf().Books(c)
	if err != nil {
		return out, err
	}
	renderer, env := persona.NewRenderer(&in.Card, books...), c.env()
	stable, turn := renderer.Stable(env, ""), renderer.Turn(env, []persona.Message{{Role: persona.User, Text: in.Text}})
	out.System, out.Message, out.Greeting, out.Lore = stable.System, turn.Wrap(in.Text), renderer.Greeting(env), list(turn.Lore)
	out.Tokens = tokens.Count(out.System) + tokens.Count(out.Message)
	for _, m := range stable.Opening {
		out.Opening, out.Tokens = append(out.Opening, openingLine{m.Role, m.Text}), out.Tokens+tokens.Count(m.Text)
	}
	return out, nil
}

type importedCard struct {
	Kind     string          `json:"kind" jsonschema:"Either persona or book."`
	ID       string          `json:"id,omitempty"`
	Name     string          `json:"name"`
	Outcome  catalog.Outcome `json:"outcome"`
	Warnings []string        `json:"warnings"`
}

func importCard(c *Call, _ Upload) (out importedCard, err error) {
	var overwrite bool
	if err := c.Flag("overwrite", &overwrite); err != nil {
		return out, err
	}
	file, err := persona.Read(c.Body())
	if err != nil {
		return out, err
	}
	out.Warnings = list(file.Warnings)
	if book := file.Book; book != nil {
		book.Name = cmp.Or(c.Text("name"), book.Name, strings.TrimSuffix(c.FileName(), path.Ext(c.FileName())))
		out.Kind, out.Name = "book", book.Name
		out.Outcome, err = c.shelf().Attach(c, c.Text("persona"), book, overwrite)
		return out, err
	}
	file.Card.Name = cmp.Or(c.Text("name"), file.Card.Name)
	p, outcome, err := c.shelf().Import(c, file.Card, overwrite)
	if err == nil {
		out.Kind, out.ID, out.Name, out.Outcome = "persona", p.ID, p.Name, outcome
	}
	return out, err
}

var cardFiles = map[persona.Format]struct{ ending, mediaType string }{
	persona.V2: {".json", "application/json"}, persona.V3: {".json", "application/json"},
	persona.PNG: {".png", "image/png"}, persona.CHARX: {".charx", "application/zip"},
}

func exportCard(c *Call) error {
	format := cmp.Or(persona.Format(strings.ToLower(c.Text("format"))), persona.V3)
	file, ok := cardFiles[format]
	if !ok {
		return Invalid("format must be v2, v3, png or charx")
	}
	p, err := c.shelf().Get(c, c.Request.PathValue("id"))
	if err != nil {
		return err
	}
	data, err := p.Card.Export(format)
	if err != nil {
		return err
	}
	return c.Download(p.Name+file.ending, file.mediaType, func(w io.Writer) error {
		_, err := io.Copy(w, bytes.NewReader(data))
		return err
	})
}
