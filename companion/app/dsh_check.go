package app

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
)

// dshCheckPath runs one check in the server, which is where DSH's plugin is connected.
const dshCheckPath = "/admin/dsh/check/"

// dshChecks returns the checks of DSH and its pet, as far as those are set up.
func (a *App) dshChecks() (checks []func(context.Context) Finding) {
	c := a.Config()
	if c.DSH.URL != "" || a.inDSH() {
		checks = append(checks, a.besideDSH("dsh", c.DSH.URL != ""))
	}
	if c.DSH.Home == "" || a.Store == nil {
		return checks
	}
	if secret, err := dsh.Home(c.DSH.Home).PetToken(); secret != "" || err != nil {
		checks = append(checks, a.findPet)
		if c.DSH.Pet.Workspace != "" {
			checks = append(checks, a.besideDSH("notes", c.DSH.Pet.Session && c.DSH.URL != "" || !c.DSH.Pet.Session && c.Model.Name != ""))
		}
	}
	return checks
}

// inDSH reports whether the plugin is in use.
func (a *App) inDSH() bool {
	home := dsh.Home(a.Config().DSH.Home)
	return a.link.Connected() || home != "" && home.HasPlugin()
}

// findNoModel is the finding when no chat model is set, which is no fault if DSH lends one.
func (a *App) findNoModel(ctx context.Context) Finding {
	if a.inDSH() {
		return a.besideDSH("model", false)(ctx)
	}
	return Finding{Part: "model", Detail: a.Config().noModel().Error()}
}

func (a *App) dshFinders() map[string]func(context.Context) Finding {
	return map[string]func(context.Context) Finding{"model": a.findBorrowed, "dsh": a.findDSH, "notes": a.findNotes}
}

// besideDSH returns a check that runs here if it can do so alone or DSH is connected, and else in a running server.
func (a *App) besideDSH(part string, alone bool) func(context.Context) Finding {
	return func(ctx context.Context) Finding {
		if alone || a.link.Connected() {
			return a.dshFinders()[part](ctx)
		}
		found, err := a.Config().askServer(ctx, part)
		if err != nil {
			return a.Config().withoutDSH(part)
		}
		return found
	}
}

func (c *Config) withoutDSH(part string) Finding {
	return Finding{Part: part, OK: true, Warning: true, Detail: c.Pick("not tested: this needs DSH running with the plugin", "未测试：需要 DSH 正在运行且已加载插件"),
		Fix: c.Pick("start DSH and test again", "请启动 DSH 后再试")}
}

func (c *Config) askServer(ctx context.Context, part string) (found Finding, err error) {
	base, err := c.LocalURL()
	if err != nil {
		return found, err
	}
	secret, err := c.Token()
	if err != nil {
		return found, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base+dshCheckPath+part, nil)
	if err != nil {
		return found, err
	}
	req.Header.Set("Authorization", "Bearer "+secret)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req) // no proxy and no redirect sees the token
	if err != nil {
		return found, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return found, errors.New(resp.Status)
	}
	return found, json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&found)
}

func (a *App) serveDSHCheck(w http.ResponseWriter, r *http.Request) {
	part := r.PathValue("part")
	switch find := a.dshFinders()[part]; {
	case server.ViewOf(r.Context()).Key() != a.View().Key():
		server.WriteError(w, &server.Error{Status: http.StatusForbidden, Code: "forbidden", Message: "this route needs the owner's own token"})
	case find == nil:
		server.WriteError(w, &server.Error{Status: http.StatusNotFound, Code: "not_found", Message: "the parts are model, dsh and notes"})
	case !a.link.Connected() && a.Config().DSH.URL == "":
		server.WriteJSON(w, http.StatusOK, a.Config().withoutDSH(part))
	default:
		server.WriteJSON(w, http.StatusOK, find(r.Context()))
	}
}

func (a *App) findBorrowed(ctx context.Context) Finding {
	c := a.Config()
	if err := greet(&a.link)(ctx); err != nil {
		return Finding{Part: "model", Detail: err.Error(), Fix: c.Pick("see that DSH's default model works", "请确认 DSH 的默认模型可用")}
	}
	return Finding{Part: "model", OK: true, Detail: c.Pick("borrowed from DSH", "借用 DSH 的模型")}
}

func (a *App) findDSH(ctx context.Context) Finding {
	p := a.parts.Load()
	c := p.config
	if err := a.link.CheckPet(); err != nil {
		return Finding{Part: "dsh", OK: true, Warning: true, Detail: c.Pick("DSH did not start dsh-pet", "DSH 没有启动 dsh-pet"), Fix: err.Error()}
	}
	if !c.DSH.Pet.Session && c.DSH.URL == "" { // nothing else calls DSH's web server
		return Finding{Part: "dsh", OK: true, Detail: c.Pick("the plugin is connected", "插件已连接")}
	}
	generation, err := p.pet.CheckDSH(ctx)
	if err != nil {
		return Finding{Part: "dsh", Detail: err.Error(), Fix: c.Pick(
			"see that DSH is running, and that --dsh-url is its newest start-up link; if a call does not fit, `companion dsh pet --direct` needs none",
			"请确认 DSH 正在运行，且 --dsh-url 是它最新的启动链接；如果某个调用对不上，可改用不需要这些调用的 `companion dsh pet --direct`")}
	}
	return Finding{Part: "dsh", OK: true, Detail: c.Pick("it answers the calls of DSH ", "接口版本：DSH ") + generation}
}

func (a *App) findPet(ctx context.Context) Finding {
	p := a.parts.Load()
	c, home := p.config, dsh.Home(p.config.DSH.Home)
	again := c.Pick("run `companion dsh pet` again", "请重新运行 `companion dsh pet`")
	secret, err := a.petToken(ctx, home, p.pet.View())
	if err == nil && secret == "" {
		err = errors.New(c.Pick("the token that DSH holds is revoked, or for another memory", "DSH 保存的令牌已撤销，或对应另一份记忆"))
	}
	if err != nil {
		return Finding{Part: "pet", Detail: err.Error(), Fix: again}
	}
	switch patch, warnings, err := home.PatchPet(); {
	case err != nil:
		return Finding{Part: "pet", OK: true, Warning: true, Detail: err.Error()}
	case len(warnings) > 0:
		return Finding{Part: "pet", OK: true, Warning: true, Detail: strings.Join(warnings, "; ")}
	case !patch.Empty():
		return Finding{Part: "pet", OK: true, Warning: true, Detail: c.Pick("its work status may cover a reply", "工作状态气泡可能盖住回复"), Fix: again}
	}
	return Finding{Part: "pet", OK: true, Detail: c.DescribePet(c.DSH.Pet)}
}

// DescribePet says in a line how a pet with these settings is answered.
func (c *Config) DescribePet(s PetSettings) string {
	way, pool := c.Pick("answered directly", "直接回答"), c.Pick("the global memory", "全局记忆")
	if s.Session {
		way = c.Pick("answered by a DSH session", "由 DSH 会话回答")
	}
	if s.Workspace != "" && !s.Global {
		pool = c.Pick("the memory of ", "此工作区的记忆：") + s.Workspace
	}
	return way + c.Pick(", with ", "，使用") + pool
}

func (a *App) findNotes(ctx context.Context) Finding {
	p := a.parts.Load()
	c := p.config
	switch err := p.pet.CheckMemory(ctx, p.chatOrBorrowed()); {
	case errors.Is(err, dsh.ErrNoCanary):
		return Finding{Part: "notes", OK: true, Warning: true, Detail: c.Pick("not tested: ", "未测试：") + err.Error(),
			Fix: c.Pick("write a few unusual words in that file of the pet's workspace", "请在桌宠工作区的这个文件里写一句少见的暗号")}
	case err != nil:
		return Finding{Part: "notes", Detail: err.Error(), Fix: c.Pick(
			"see that the file has the phrase on a line of its own, and that the model follows instructions and, in a session, can call tools",
			"请确认暗号在文件里单独占一行，且模型能遵循指令（会话方式下还要能调用工具）")}
	}
	return Finding{Part: "notes", OK: true, Detail: c.Pick("the pet knows the pass phrase", "桌宠答出了暗号")}
}
