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
//
// # What reaches a prompt
//
//   - Small talk recalls nothing, and a remark in passing only memories. A vague follow-up borrows its topic from the
//     last four turns.
//   - A hit needs a rare word, a good part of the query's topic, a named date, a hop in the graph, or
//     [Options.MinSimilarity]. Nothing is added to fill the budget.
//   - What is sensitive needs a stronger match, and what is under a boundary must be raised by the user. [Query.Asked]
//     lifts both rules.
//   - A memory is also found by its situations: the later moments in which review expects it to matter. It ranks with
//     its best quote.
//   - A message has the standing of the memories that quote it, and so does the reply to it. What is rejected or about
//     to be erased is left out. So is what is pending, but for the two sides of a conflict. What is superseded is
//     marked.
//   - Of a question that was asked before, each later asking counts half as much, which leaves room for the answer.
//   - No line repeats another or the live history. A long message shows its best passage.
//
// Seasons are those of the northern hemisphere. Japanese, Korean and Thai match on characters and pairs.
// A sad memory that review did not label sensitive gets no special care. A question that needs many scattered
// messages, or knowledge of the world, finds only a part of its evidence.
package recall
