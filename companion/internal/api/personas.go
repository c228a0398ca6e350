package api

import (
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
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// maxCard leaves room for a card's files in base64.
const maxCard = 2 * persona.MaxFileSize

func (b *Backend) personaRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("POST /api/personas", "Create a persona", func(c *httpx.Call, in newPersona) (wholePersona, error) {
			p, err := b.shelf(c).Create(c, &in.Card)
			return b.whole(c, p, err)
		}).MaxBody(maxCard),
		httpx.JSON("PUT /api/personas/{id}", "Replace a card; refused with 409 if it has changed since it was read",
			func(c *httpx.Call, in personaChange) (wholePersona, error) {
				p, err := b.shelf(c).Update(c, c.Path("id"), in.Version, &in.Card)
				return b.whole(c, p, err)
			}).MaxBody(maxCard),
		httpx.JSON("DELETE /api/personas/{id}", "Delete a persona and its private memory, for good",
			func(c *httpx.Call, _ httpx.None) (httpx.None, error) {
				return httpx.None{}, b.shelf(c).Delete(c, c.Path("id"))
			}),
		httpx.JSON("GET /api/personas/{id}/private", "Count what deleting a persona would erase",
			func(c *httpx.Call, _ httpx.None) (memory.Forgotten, error) {
				return b.shelf(c).Private(c, c.Path("id"))
			}),
		b.onPersona("POST /api/personas/{id}/use", "Make a persona the default",
			func(s *catalog.Shelf, ctx context.Context, id string) (*catalog.Persona, error) {
				if err := s.Use(ctx, id); err != nil {
					return nil, err
				}
				return s.Get(ctx, id)
			}),
		b.onPersona("POST /api/personas/{id}/copy", "Copy a persona",
			func(s *catalog.Shelf, ctx context.Context, id string) (*catalog.Persona, error) {
				return s.Copy(ctx, id, "")
			}),
		b.onPersona("POST /api/personas/{id}/reset", "Return to the card that was built in or imported",
			(*catalog.Shelf).Reset),
		b.onPersona("POST /api/personas/{id}/undo", "Take back the last change of a card", (*catalog.Shelf).Undo),
		httpx.JSON("POST /api/personas/preview", "Show the prompt that a card gives, and save nothing",
			b.previewPrompt).MaxBody(maxCard),
		httpx.JSON("POST /api/personas/import", "Import a character card or a world book", b.importCard).
			Query("file", "name", "overwrite", "keep_both", "dry_run", "persona").MaxBody(persona.MaxFileSize),
		httpx.File("GET /api/personas/{id}/export", "Download a card: format is v3 (the default), v2, png or charx", "*/*",
			b.exportCard).Query("format"),
		httpx.File("GET /api/personas/{id}/avatar", "Show a persona's picture", "image/*", b.avatar),
	}
}

func (b *Backend) owner(c *httpx.Call) (o memory.Owner) {
	if b.Store != nil {
		o, _ = b.Store.Owner(c, c.View) // the shelf reports a broken store
	}
	return o
}

func (b *Backend) shelf(c *httpx.Call) *catalog.Shelf {
	return b.Personas.For(c.View.Scope.Owner, cmp.Or(b.owner(c).Language, b.Language))
}

func (b *Backend) env(c *httpx.Call) persona.Env {
	return persona.Env{User: b.owner(c).Name, Now: b.Now()}
}

func (b *Backend) onPersona(pattern, summary string, do func(*catalog.Shelf, context.Context, string) (*catalog.Persona, error)) httpx.Route {
	return httpx.JSON(pattern, summary, func(c *httpx.Call, _ httpx.None) (wholePersona, error) {
		p, err := do(b.shelf(c), c, c.Path("id"))
		return b.whole(c, p, err)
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

// whole adds a persona's card and its quick replies to its info. It passes err on.
func (b *Backend) whole(c *httpx.Call, p *catalog.Persona, err error) (wholePersona, error) {
	if err != nil {
		return wholePersona{}, err
	}
	env := b.env(c)
	return wholePersona{p.Info, *p.Card, lists.Map(p.Card.QuickReplies, func(q persona.QuickReply) persona.QuickReply {
		return persona.QuickReply{Label: p.Renderer.Expand(env, q.Label), Text: p.Renderer.Expand(env, q.Text)}
	})}, nil
}

type listedPersona struct {
	catalog.Info
	Emoji     string `json:"emoji,omitempty"`
	AvatarURL string `json:"avatar_url,omitempty"`
}

func (b *Backend) personas(c *httpx.Call, w window) (page Page[listedPersona], err error) {
	shelf := b.shelf(c)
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
func (b *Backend) avatar(c *httpx.Call) error {
	p, err := b.shelf(c).Get(c, c.Path("id"))
	if err != nil {
		return err
	}
	_, encoded, _ := strings.Cut(p.Card.Avatar, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	mediaType := http.DetectContentType(data)
	if err != nil || !strings.HasPrefix(mediaType, "image/") {
		return fmt.Errorf("picture: %w", memory.ErrNotFound)
	}
	c.Picture(mediaType, data)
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

func (b *Backend) previewPrompt(c *httpx.Call, in promptRequest) (promptPreview, error) {
	out := promptPreview{Opening: []openingLine{}, Lore: []string{}}
	if problem := in.Card.Validate(); problem != nil {
		out.Problem = problem.Error()
		return out, nil //nolint:nilerr // a draft is often invalid while it is typed
	}
	books, err := b.shelf(c).Books(c)
	if err != nil {
		return out, err
	}
	renderer, env := persona.NewRenderer(&in.Card, books...), b.env(c)
	stable, turn := renderer.Stable(env, ""), renderer.Turn(env, []persona.Message{{Role: persona.User, Text: in.Text}})
	out.System, out.Message, out.Greeting, out.Lore = stable.System, turn.Wrap(in.Text), renderer.Greeting(env), lists.NotNil(turn.Lore)
	out.Tokens = tokens.Count(out.System) + tokens.Count(out.Message)
	for _, m := range stable.Opening {
		out.Opening, out.Tokens = append(out.Opening, openingLine{m.Role, m.Text}), out.Tokens+tokens.Count(m.Text)
	}
	return out, nil
}

func (b *Backend) importCard(c *httpx.Call, _ httpx.Upload) (out ops.ImportedCard, err error) {
	opts := ops.CardOptions{Name: c.Text("name"), Persona: c.Text("persona")}
	if err := cmp.Or(c.Flag("overwrite", &opts.Overwrite), c.Flag("keep_both", &opts.KeepBoth), c.Flag("dry_run", &opts.DryRun)); err != nil {
		return out, err
	}
	file, err := persona.Read(c.Body())
	if err != nil {
		return out, err
	}
	if book := file.Book; book != nil {
		book.Name = cmp.Or(book.Name, strings.TrimSuffix(c.FileName(), path.Ext(c.FileName())))
	}
	return ops.ImportCard(c, b.shelf(c), file, opts)
}

var cardFiles = map[persona.Format]struct{ ending, mediaType string }{
	persona.V2: {".json", "application/json"}, persona.V3: {".json", "application/json"},
	persona.PNG: {".png", "image/png"}, persona.CHARX: {".charx", "application/zip"},
}

func (b *Backend) exportCard(c *httpx.Call) error {
	format := cmp.Or(persona.Format(strings.ToLower(c.Text("format"))), persona.V3)
	file, ok := cardFiles[format]
	if !ok {
		return httpx.Invalid("format must be v2, v3, png or charx")
	}
	p, err := b.shelf(c).Get(c, c.Path("id"))
	if err != nil {
		return err
	}
	data, err := p.Card.Export(format)
	if err != nil {
		return err
	}
	return c.Download(p.Name+file.ending, file.mediaType, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
