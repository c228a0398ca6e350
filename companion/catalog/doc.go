// Package catalog keeps each owner's personas, shared world books and choices of
// persona in a [memory.Store].
//
// [Catalog.Resolve] answers the question of every turn: who speaks? It gives the
// built-in personas even without a store. [Catalog.For] returns an owner's
// [Shelf], on which personas are listed, changed and chosen.
//
// A bot with many users names its operator as [Options.House], whose personas all of them can use.
//
// A built-in persona is stored only once it is edited, so an upgrade improves the
// ones that nobody touched and overwrites nothing. Processes that share a store
// see each other's changes from their next call.
package catalog
