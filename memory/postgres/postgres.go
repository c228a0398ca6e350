package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/memory"
)

const (
	defaultConns   = 10
	connectTimeout = 10 * time.Second
	cancelDelay    = 250 * time.Millisecond
	// finishTimeout bounds a commit or a rollback, which the caller's context does not interrupt.
	finishTimeout = 30 * time.Second
)

// Open opens the store in the database at url, such as "postgres://user@host/name".
// The url takes libpq's settings, and pool_max_conns, which is 10 if absent.
// Tables from a newer version give [memory.ErrNewer]. Older ones are upgraded, or give [memory.ErrInUse]
// while an older server has them open. No error quotes the password.
func Open(ctx context.Context, url string, opts *memory.Options) (*memory.Store, error) {
	store, err := memory.OpenBackend(ctx, func(ctx context.Context) (backend.Keeper, error) {
		db, err := open(ctx, url, opts != nil && opts.Exclusive)
		if errors.Is(err, errOlder) {
			return openUpgraded(ctx, url)
		}
		return db, err
	}, opts)
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL store: %w", err)
	}
	return store, nil
}

// openUpgraded holds the store alone for as long as upgrading takes, and then opens it shared.
func openUpgraded(ctx context.Context, url string) (*database, error) {
	if alone, err := open(ctx, url, true); err == nil {
		alone.pool.Close()
	} else if !errors.Is(err, backend.ErrInUse) { // it may be in use by a server that has just upgraded it
		return nil, err
	}
	return open(ctx, url, false)
}

// database is a [backend.Keeper] on a pool of connections.
type database struct{ pool *pgxpool.Pool }

func open(ctx context.Context, url string, exclusive bool) (*database, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || strings.TrimSpace(url) == "" {
		// The parser's own message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the URL is malformed, or names a file that cannot be read: " +
			"write postgres://USER:PASSWORD@HOST:5432/DATABASE, with special characters percent-encoded")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	for name, value := range map[string]string{"application_name": "companion", "client_encoding": "UTF8"} {
		if config.ConnConfig.RuntimeParams[name] == "" {
			config.ConnConfig.RuntimeParams[name] = value
		}
	}
	// Interrupting a statement costs its connection, so one that is about to end anyway is let finish.
	config.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn(), DeadlineDelay: cancelDelay}
	}
	// One connection always stays, to show other processes that the store is open.
	config.MinConns = max(config.MinConns, 1)
	if exclusive {
		config.MinConns, config.MaxConns, config.MaxConnLifetime, config.MaxConnIdleTime = 0, 1, 1000*time.Hour, 1000*time.Hour
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { return enter(ctx, conn, exclusive) }
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	db := &database{pool}
	if err := db.prepare(ctx, exclusive); err != nil {
		pool.Close()
		return nil, err
	}
	return db, nil
}

// enter takes the lock that says who has the store open: shared by all, or held by one alone.
func enter(ctx context.Context, conn *pgx.Conn, exclusive bool) error {
	lock := "pg_advisory_lock_shared"
	if exclusive {
		lock = "pg_advisory_lock"
	}
	// The short wait covers a process that has just closed, whose sessions the server is still ending.
	_, err := conn.Exec(ctx, `SET LOCAL lock_timeout = '1s'; SELECT `+lock+`(hashtext('companion'), hashtext(current_schema()))`)
	if code(err) == lockNotAvailable {
		return backend.ErrInUse
	}
	return err
}

// Read implements [backend.DB].
func (db *database) Read(ctx context.Context, fn func(backend.Tx) error) error {
	begin := &pgx.Batch{}
	begin.Queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
	return db.transact(ctx, begin, fn)
}

// Write implements [backend.DB]. Each statement after the lock sees all that the owner's last writer committed.
func (db *database) Write(ctx context.Context, owner string, fn func(backend.Tx) error) error {
	begin := &pgx.Batch{}
	begin.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	// A server that hangs or loses its network must not keep an owner locked for ever.
	begin.Queue(`SELECT set_config('lock_timeout', '30s', true), set_config('idle_in_transaction_session_timeout', '60s', true)`)
	// A commit must be on disk when it returns, even in a database that is tuned otherwise.
	begin.Queue(`SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'`)
	begin.Queue(`SELECT pg_advisory_xact_lock(hashtextextended($1, hashtext(current_schema())))`, converted([]any{owner})...)
	return db.transact(ctx, begin, fn)
}

func (db *database) transact(ctx context.Context, begin *pgx.Batch, fn func(backend.Tx) error) (err error) {
	conn, err := db.begin(ctx, begin)
	if err != nil {
		return err
	}
	defer conn.Release() // the pool closes a connection that is still in a transaction
	err = fn(tx{ctx, conn.Conn()})

	finish, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	if err != nil {
		_, _ = conn.Exec(finish, "ROLLBACK") // fn's own error says what went wrong
		return err
	}
	tag, err := conn.Exec(finish, "COMMIT")
	if err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

// begin starts a transaction. If its connection turns out dead, as all are after
// the database restarts, it drops the pool's connections and tries once more.
func (db *database) begin(ctx context.Context, begin *pgx.Batch) (*pgxpool.Conn, error) {
	for retried := false; ; retried = true {
		conn, err := db.pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		batch := &pgx.Batch{} // a batch can be sent only once
		for _, q := range begin.QueuedQueries {
			batch.Queue(q.SQL, q.Arguments...)
		}
		if err = conn.SendBatch(ctx, batch).Close(); err == nil {
			return conn, nil
		}
		dead := conn.Conn().IsClosed()
		conn.Release()
		if !dead || retried || ctx.Err() != nil {
			return nil, err
		}
		db.pool.Reset()
	}
}

// Scrub implements [backend.DB], and does nothing. PostgreSQL keeps deleted rows in its files
// and its log until its own vacuum and checkpoints overwrite them; no client can force that cheaply.
func (db *database) Scrub(context.Context) error { return nil }

// Close implements [backend.DB].
func (db *database) Close() error {
	db.pool.Close()
	return nil
}
