package sqlite

import (
	"errors"
	"sync"

	"zombiezen.com/go/sqlite"
)

// A pool holds the idle connections, and lends the one that was used last. Every write empties
// the readers' caches, so the reads that follow one are fastest on one connection.
type pool struct {
	turns chan struct{} // one for each idle connection; it serves waiters in turn
	size  int

	mu   sync.Mutex
	idle []*sqlite.Conn
}

func newPool(capacity int) *pool { return &pool{turns: make(chan struct{}, capacity)} }

// take needs a turn.
func (p *pool) take() *sqlite.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return conn
}

func (p *pool) put(conn *sqlite.Conn) {
	p.mu.Lock()
	p.idle = append(p.idle, conn)
	p.mu.Unlock()
	p.turns <- struct{}{}
}

// close waits for each connection, and closes it.
func (p *pool) close() (err error) {
	for ; p.size > 0; p.size-- {
		<-p.turns
		err = errors.Join(err, p.take().Close())
	}
	return err
}
