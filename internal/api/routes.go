package api

import (
	"slices"

	"github.com/companion-go/companion/memory"
)

// Routes returns the routes that need only a [Backend].
func Routes() []Route {
	return slices.Concat(chatRoutes(), memoryRoutes(), reviewRoutes(), personaRoutes(), tokenRoutes())
}

// writingTo returns the owner's view, writing to pool.
func (c *Call) writingTo(pool string) memory.View {
	v := c.View
	v.Scope.Pool = pool
	return v
}

// only returns the owner's view of one pool.
func (c *Call) only(pool string) memory.View {
	v := c.writingTo(pool)
	v.EveryPool = false
	return v
}

// poolView returns the view of the pool that the query names, or else of all.
func (c *Call) poolView() memory.View {
	if c.Request.URL.Query().Has("pool") {
		return c.only(c.Text("pool"))
	}
	return c.View
}
