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
		return Finding{Part: "store", Code: string(problem.Newer), Detail: err.Error(), Fix: c.Pick(
			"install the newest companion, or name another folder with --data",
			"请安装最新版 companion，或用 --data 另选一个目录")}
	case c.Store != "":
		return Finding{Part: "store", Detail: err.Error(), Fix: c.Pick(
			"see that PostgreSQL is running, and that COMPANION_STORE names its address, user and database",
			"请确认 PostgreSQL 已启动，且 COMPANION_STORE 中的地址、用户和数据库正确")}
	}
	return Finding{Part: "store", Detail: err.Error(), Fix: c.Pick(
		"see that the disk has room and the folder can be written",
		"请确认磁盘有空间、目录可写")}
}

// findAddress only warns of an address that cannot be had, since the server itself may hold it.
func (c *Config) findAddress(ctx context.Context) Finding {
	listener, err := c.listen(ctx)
	if err == nil {
		err = listener.Close()
	}
	if err != nil {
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
			Detail: c.Pick("its URL is this server's own address, which makes a loop", "它的地址就是本服务自己，会造成循环"),
			Fix:    fmt.Sprintf(c.Pick("set %s to the provider's address", "请把 %s 设为模型服务商的地址"), settingNames(group+".url"))}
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
		return c.Pick("the model works, but its provider refuses this request: its length (set context), its words or a setting in it",
			"模型可用，但服务商拒绝了这条请求：可能是太长（请设置 context）、内容或其中的参数")
	case problem.ModelContext:
		return c.Pick("set context to the model's real size", "请把 context 设为模型实际的上下文长度")
	case problem.ModelWeak:
		return fmt.Sprintf(c.Pick("the model answers, but not as asked: name a stronger one in %s",
			"模型有回应，但不符合要求：请在 %s 里换一个更强的模型"), name)
	case problem.ModelUnreachable:
		return fmt.Sprintf(c.Pick("see that the provider is running and can be reached, and that %s is its API's address",
			"请确认模型服务已启动、网络可达，且 %s 是它的 API 地址"), address)
	case problem.ModelKey:
		return fmt.Sprintf(c.Pick("the key is missing or wrong: set %s", "密钥缺失或有误：请设置 %s"), settings.EndpointVariables[group])
	case problem.ModelBalance:
		return c.Pick("the account has no balance: top it up", "账户余额不足：请先充值")
	case problem.ModelBusy:
		return c.Pick("the provider is busy or failing, or the quota is used up: try again later", "服务商繁忙、故障或额度已用完：请稍后再试")
	case problem.ModelRefuses:
		return fmt.Sprintf(c.Pick("the provider refuses even a plain request: see its words above, and check %s and %s.extra_body",
			"服务商连最简单的请求也拒绝：请看上面的原因，并检查 %s 和 %s.extra_body"), name, group)
	}
	return fmt.Sprintf(c.Pick("see that the provider has the model in %s, and that %s ends in /v1",
		"请确认服务商提供 %s 指定的模型，且 %s 以 /v1 结尾"), name, address)
}
