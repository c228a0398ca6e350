// Package recall finds the messages and memories that bear on a query, in Chinese and in English.
//
// It needs no model. A [Ranker] fuses named signals: [Words], the [Neighbours] of a match, the
// [Speaker], the [Time] and the [Graph] of entities, and with an [Embedder] also [Vectors].
// Each [Hit] says what share each signal had. [Options] can weigh, replace and add signals.
//
// # Two uses
//
// [Ranker.Recall] is for a model. It gives only what is relevant, obeys what the user decided in review,
// and lays its hits out in [Result.Text], ready for a prompt. [Ranker.Search] is for the
// owner. It gives the best matches whatever their standing, and marks them.
//
// Both apply the [memory.View] before they choose anything, and both mask secrets.
//
// # Indexes
//
// The store is the only truth. An owner's index is loaded on first use and updated in place
// before each search. A program that runs for long calls [Ranker.Run] in the background; one that
// answers a single query calls [Ranker.Sync] first. Without an embedder neither is required.
package recall
