package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/companion-go/companion/companion/internal/metrics"
)

// drainTimeout is how long replies under way may go on once the server is told to stop.
const drainTimeout = 8 * time.Second

// Log returns the log file of the data folder. It is kept to three files of 5 MB.
func (c *Config) Log() io.WriteCloser {
	return &lumberjack.Logger{Filename: c.Path(logName), MaxSize: 5, MaxBackups: 2}
}

func (c *Config) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf(c.Text("%w; if another companion is running, stop it, or choose another address with --listen"), err)
	}
	return listener, nil
}

// Serve runs the HTTP server and the background work. It calls ready, if not nil, once it listens.
// When ctx ends it takes no new request, lets those under way finish for up to 8 seconds, and returns nil.
func (a *App) Serve(ctx context.Context, ready func(net.Addr)) error {
	ownerToken, err := a.Config().Token()
	if err != nil {
		return err
	}
	page, err := a.newPanel(ownerToken)
	if err != nil {
		return err
	}
	listener, err := a.Config().listen(ctx)
	if err != nil {
		return err
	}
	// The work outlives ctx, so that it saves what the last replies leave.
	s := &site{app: a, base: context.WithoutCancel(ctx), token: ownerToken, metrics: metrics.New(),
		panel: page, address: reachable(listener.Addr().String())}
	_ = os.RemoveAll(a.Config().Path(scratchName)) // what a crash left; the next start tries again
	a.site.Store(s)
	defer a.site.Store(nil)
	if err := s.start(false); err != nil {
		return errors.Join(err, listener.Close())
	}
	a.logStart(ctx, listener.Addr())
	defer a.noteAddress(s.address)()
	defer s.close()
	var running sync.WaitGroup
	defer running.Wait()

	// A reply may stream for minutes, so there is no limit on the whole of one.
	web := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(a.opts.Logger.Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	running.Go(func() { failed <- web.Serve(listener) })
	defer web.Close()
	if ready != nil {
		ready(listener.Addr())
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.opts.Logger.Info("stopping")
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if web.Shutdown(draining) != nil {
		a.opts.Logger.Warn("requests were still under way, and are cut off")
	}
	return nil
}

func (a *App) logStart(ctx context.Context, address net.Addr) {
	log := a.opts.Logger
	log.Info("serving", "address", address.String(), "version", a.opts.Version, "model", a.Config().Model.Name)
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		log.Warn("other machines can reach this address, and the traffic is not encrypted")
	}
	for _, f := range a.current().parts {
		if f.Check == nil {
			continue
		}
		if err := f.Check(ctx); err != nil {
			log.Warn("degraded", "part", f.Name, "why", err)
		}
	}
}
