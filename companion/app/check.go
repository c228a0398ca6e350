package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"net/url"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/internal/diagnosis"
	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/memory"
)

// checkTimeout leaves a local model time to load, and to read a review's instructions.
const checkTimeout = 3 * time.Minute

// A Finding is the outcome of testing one part of the set-up.
type Finding struct {
	Part    string `json:"part"`
	OK      bool   `json:"ok"`
	Warning bool   `json:"warning,omitempty"` // it is OK, but Detail deserves a look
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
	Code    string `json:"code,omitempty"` // what is wrong, for a page to word, such as "model_key"
}

// Check makes the token and tests each part of the set-up in turn. It calls every model that is set:
// those for chat and review with their real requests, about a made-up message that is not kept.
func (a *App) Check(ctx context.Context) iter.Seq[Finding] {
	rt := a.current()
	c := rt.config
	checks := []check{c.findToken, rt.findStore, c.findAddress}
	endpoint := func(group string, e Endpoint, present bool) {
		if present || rt.problems[group] != nil {
			call := c.trial(rt.models, group)
			checks = append(checks, func(ctx context.Context) Finding { return c.findEndpoint(ctx, group, e, rt.problems[group], call) })
		}
	}
	if rt.problems["model"] == nil && c.Model.Name == "" {
		checks = append(checks, rt.findNoModel)
	}
	endpoint("model", c.Model, c.Model.Name != "")
	endpoint("aux", c.Aux, rt.aux != nil)
	endpoint("vision", c.Vision, rt.vision != nil)
	endpoint("embed", c.Embed, rt.embedder != nil)
	endpoint("rerank", c.Rerank, rt.reranker != nil)
	return runChecks(ctx, append(checks, rt.dshChecks()...))
}

// A check tests one part of the set-up.
type check = func(context.Context) Finding

// runChecks runs each check in turn, with a time limit.
func runChecks(ctx context.Context, checks []check) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, check := range checks {
			limited, cancel := context.WithTimeout(ctx, checkTimeout)
			found := check(limited)
			if cancel(); ctx.Err() != nil || !yield(found) {
				return
			}
		}
	}
}

func (c *Config) findToken(context.Context) Finding {
	if _, err := c.Token(); err != nil {
		return Finding{Part: "token", Detail: err.Error()}
	}
	return Finding{Part: "token", OK: true, Detail: c.TokenPath()}
}

func (rt *runtime) findStore(ctx context.Context) Finding {
	c, err := rt.config, rt.storeErr
	if err == nil {
		err = rt.store.Admin().Check(ctx)
	}
	switch {
	case err == nil && c.Store != "":
		return Finding{Part: "store", OK: true, Detail: withoutSecrets(c.Store)}
	case err == nil:
		return Finding{Part: "store", OK: true, Detail: c.storePath()}
	case errors.Is(err, memory.ErrDamaged):
		return Finding{Part: "store", Code: "damaged", Detail: memory.ErrDamaged.Error(), Fix: c.damageFix()}
	case errors.Is(err, memory.ErrNewer):
		return Finding{Part: "store", Code: string(problem.Newer), Detail: err.Error(), Fix: c.Text("install the newest companion, or name another folder with --data")}
	case c.Store != "":
		return Finding{Part: "store", Detail: err.Error(), Fix: c.Text("see that PostgreSQL is running, and that COMPANION_STORE names its address, user and database")}
	}
	return Finding{Part: "store", Detail: err.Error(), Fix: c.Text("see that the disk has room and the folder can be written")}
}

// findAddress only warns of an address that cannot be had, since another can be given with --listen.
func (c *Config) findAddress(ctx context.Context) Finding {
	listener, err := c.listen(ctx)
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
		if _, absent := c.PanelLink(ctx); absent == nil { // only this data folder's server takes its token
			return Finding{Part: "listen", OK: true, Detail: c.Text("the server is running")}
		}
		return Finding{Part: "listen", OK: true, Warning: true, Detail: err.Error()}
	}
	return Finding{Part: "listen", OK: true, Detail: c.Listen}
}

func (c *Config) findEndpoint(ctx context.Context, group string, e Endpoint, fault error, call trial) Finding {
	if fault != nil {
		return Finding{Part: group, Detail: fault.Error(), Code: string(problem.ModelIncomplete)}
	}
	address := cmp.Or(e.address(), c.Model.address())
	if c.isOwnAddress(address) {
		return Finding{Part: group, Code: string(problem.ModelLoop),
			Detail: c.Text("its URL is this server's own address, which makes a loop"),
			Fix:    fmt.Sprintf(c.Text("set %s to the provider's address"), settingNames(group+".url"))}
	}
	warning, err := call(ctx)
	if err != nil {
		return Finding{Part: group, Detail: err.Error(), Fix: c.fixFor(group, err), Code: string(failureOf(err))}
	}
	return Finding{Part: group, OK: true, Detail: e.Name + " @ " + withoutSecrets(address)}.with(warning)
}

// with adds a trial's warning, if it gave one.
func (f Finding) with(warning error) Finding {
	if warning != nil {
		f.Warning, f.Fix, f.Code = true, warning.Error(), string(failureOf(warning))
	}
	return f
}

func (c *Config) isOwnAddress(address string) bool {
	u, err := url.Parse(address)
	host, port, _ := net.SplitHostPort(c.Listen)
	local := []string{"localhost", "127.0.0.1", "0.0.0.0", "::", ""}
	return err == nil && u.Port() == port && (u.Hostname() == host || slices.Contains(local, u.Hostname()) && slices.Contains(local, host))
}

func settingNames(key string) string { return key + " (" + settings.EndpointVariables[key] + ")" }

// WithFix adds to an error of the chat model what to do about it. Other errors stay as they are.
func (a *App) WithFix(err error) error {
	if errors.As(err, new(*model.StatusError)) || errors.Is(err, model.ErrUnreachable) {
		return fmt.Errorf("%w\n%s", err, a.Config().fixFor("model", err))
	}
	return err
}

// failureOf says why a call to a model failed.
func failureOf(err error) problem.Code {
	return cmp.Or(diagnosis.Of(err), &problem.Problem{Code: problem.ModelUnreachable}).Code
}

// fixFor says what to do about a failed call to the endpoint of a group.
func (c *Config) fixFor(group string, err error) string {
	address, name := settingNames(group+".url"), settingNames(group+".name")
	switch failureOf(err) {
	case problem.ModelContent:
		return c.Text("the model works, but its provider refuses this request: its length (set context), its words or a setting in it")
	case problem.ModelContext:
		return c.Text("set context to the model's real size")
	case problem.ModelWeak:
		return fmt.Sprintf(c.Text("the model answers, but not as asked: name a stronger one in %s"), name)
	case problem.ModelUnreachable:
		return fmt.Sprintf(c.Text("see that the provider is running and can be reached, and that %s is its API's address"), address)
	case problem.ModelKey:
		return fmt.Sprintf(c.Text("the key is missing or wrong: set %s"), settings.EndpointVariables[group])
	case problem.ModelBalance:
		return c.Text("the account has no balance: top it up")
	case problem.ModelBusy:
		return c.Text("the provider is busy or failing, or the quota is used up: try again later")
	case problem.ModelRefuses:
		return fmt.Sprintf(c.Text("the provider refuses even a plain request: see its words above, and check %s and %s.extra_body"), name, group)
	}
	return fmt.Sprintf(c.Text("see that the provider has the model in %s, and that %s ends in /v1"), name, address)
}
