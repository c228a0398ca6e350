package memory

// A Chat is the part of a store that serves a live conversation: it places and saves
// turns, and tells background work when a reply is being written.
type Chat struct{ store *Store }

// A ReviewQueue is the part of a store that keeps review's jobs and previewed plans.
type ReviewQueue struct{ store *Store }

// An Index is the part of a store that a search index uses: the feed of changes, lookups by Num, and vectors.
type Index struct{ store *Store }

// An Admin is the part of a store for the program that runs it: checks,
// backups, imports, and work that spans every owner.
type Admin struct{ store *Store }

// Chat returns the methods for a live conversation.
func (s *Store) Chat() Chat { return Chat{s} }

// ReviewQueue returns the methods for review's jobs.
func (s *Store) ReviewQueue() ReviewQueue { return ReviewQueue{s} }

// Index returns the methods for search indexes.
func (s *Store) Index() Index { return Index{s} }

// Admin returns the methods for running the store.
func (s *Store) Admin() Admin { return Admin{s} }
