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
	"path/filepath"
	"strings"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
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
		return nil, fmt.Errorf(c.Pick("%w; if another companion is running, stop it, or choose another address with --listen",
			"无法监听（%w）；如果已有 companion 在运行，请先停止它，或用 --listen 换一个地址"), err)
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
	listener, err := a.Config().listen(ctx)
	if err != nil {
		return err
	}
	// The work outlives ctx, so that it saves what the last replies leave.
	f := &front{app: a, base: context.WithoutCancel(ctx), token: ownerToken,
		panel: panel.New(ownerToken, a.View(), nil), address: reachable(listener.Addr().String())}
	_ = os.RemoveAll(a.Config().Path(scratchName)) // what a crash left; the next start tries again
	first := f.newShift()
	a.logStart(ctx, listener.Addr(), first.features)
	f.begin(first)
	a.front.Store(f)
	defer a.front.Store(nil)
	defer a.noteAddress(f.address)()
	defer f.close()
	var running sync.WaitGroup
	defer running.Wait()

	// A reply may stream for minutes, so there is no limit on the whole of one.
	web := &http.Server{Handler: f, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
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

func (a *App) handler(front *front, features []feature) *server.Server {
	c := a.Config()
	opts := &server.Options{
		Hosts: c.Hosts, Origins: c.Origins, Checks: map[string]server.Check{}, NoModel: c.noModel().Error(),
		Version: a.opts.Version, Context: c.Context, ReviewedOnly: c.reviewedOnly(), Zone: c.Location, Logger: a.opts.Logger,
	}
	if problem := a.parts.Load().problems["model"]; problem != nil {
		opts.NoModel = problem.Error()
	}
	for _, f := range features {
		if f.check != nil {
			opts.Checks[f.name] = withoutFolder(f.check, c.Dir)
		}
	}
	auth := token.New(a.Store).Authenticator(front.panel.Authenticator(server.Token(front.token, a.View())), nil)
	s := server.New(a.backend, auth, opts)
	front.mount(s)
	for _, f := range features {
		if f.routes != nil {
			f.routes(s)
		}
	}
	return s
}

func (a *App) backend() server.Backend {
	p := a.parts.Load()
	return server.Backend{Engine: p.engine, Chat: p.pet.Chat, Store: a.Store, Ranker: p.ranker, Personas: a.Personas, Care: a.Care(), Events: &a.events}
}

// withoutFolder keeps the data folder's path, which holds the user's name, out of /health.
func withoutFolder(check server.Check, dir string) server.Check {
	return func(ctx context.Context) error {
		if err := check(ctx); err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
		}
		return nil
	}
}

func (a *App) logStart(ctx context.Context, address net.Addr, features []feature) {
	log := a.opts.Logger
	log.Info("serving", "address", address.String(), "version", a.opts.Version, "model", a.Config().Model.Name)
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		log.Warn("other machines can reach this address, and the traffic is not encrypted")
	}
	for _, f := range features {
		if f.check == nil {
			continue
		}
		if err := f.check(ctx); err != nil {
			log.Warn("degraded", "part", f.name, "why", err)
		}
	}
}
