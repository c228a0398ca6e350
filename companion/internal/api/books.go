package api

import (
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/persona"
)

func (b *Backend) bookRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/books", "List the world books that all personas share", b.books),
		httpx.JSON("POST /api/books/give", "Make a shared world book one persona's own", b.giveBook),
		httpx.JSON("DELETE /api/books", "Delete a shared world book", func(c *httpx.Call, _ httpx.None) (httpx.None, error) {
			return httpx.None{}, b.shelf(c).Detach(c, "", c.Text("name"))
		}).Query("name"),
	}
}

type listedBook struct {
	Name    string `json:"name"`
	Entries int    `json:"entries"`
}

func (b *Backend) books(c *httpx.Call, _ httpx.None) (Page[listedBook], error) {
	books, err := b.shelf(c).Books(c)
	return All(lists.Map(books, func(book persona.Book) listedBook { return listedBook{book.Name, len(book.Entries)} })), err
}

type gift struct {
	Name    string `json:"name"`
	Persona string `json:"persona"`
}

func (b *Backend) giveBook(c *httpx.Call, in gift) (none httpx.None, err error) {
	if in.Persona == "" {
		return none, httpx.Invalid("persona is required")
	}
	shelf := b.shelf(c)
	book, err := shelf.Book(c, "", in.Name)
	if err != nil {
		return none, err
	}
	if _, err := shelf.Attach(c, in.Persona, book, false); err != nil {
		return none, err
	}
	return none, shelf.Detach(c, "", in.Name)
}
