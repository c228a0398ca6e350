package app

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/httpx"
)

// dshCheckPath runs one check in the server, which is where DSH's plugin is connected.
const dshCheckPath = "/admin/dsh/check/"

// dshChecks returns the checks of DSH and its pet, as far as those are set up.
func (rt *runtime) dshChecks() (checks []check) {
	c := rt.config
	if c.DSH.URL != "" || rt.inDSH() {
		checks = append(checks, rt.besideDSH("dsh", c.DSH.URL != ""))
	}
	if c.DSH.Home == "" || rt.store == nil {
		return checks
	}
	if secret, err := dsh.Home(c.DSH.Home).PetToken(); secret != "" || err != nil {
		checks = append(checks, rt.findPet)
		if c.DSH.Pet.Workspace != "" {
			checks = append(checks, rt.besideDSH("notes",
				c.DSH.Pet.Session && c.DSH.URL != "" || !c.DSH.Pet.Session && c.Model.Name != ""))
		}
	}
	return checks
}

// inDSH reports whether the plugin is in use.
func (rt *runtime) inDSH() bool {
	home := dsh.Home(rt.config.DSH.Home)
	return rt.link.Connected() || home != "" && home.HasPlugin()
}

// findNoModel is the finding when no chat model is set, which is no fault if DSH lends one.
func (rt *runtime) findNoModel(ctx context.Context) Finding {
	if rt.inDSH() {
		return rt.besideDSH("model", false)(ctx)
	}
	return Finding{Part: "model", Detail: rt.config.noModel().Error()}
}

func (rt *runtime) dshFinders() map[string]check {
	return map[string]check{"model": rt.findBorrowed, "dsh": rt.findDSH, "notes": rt.findNotes}
}

// besideDSH returns a check that runs here if it can do so alone or DSH is connected, and else in a running server.
func (rt *runtime) besideDSH(part string, alone bool) check {
	return func(ctx context.Context) Finding {
		if alone || rt.link.Connected() {
			return rt.dshFinders()[part](ctx)
		}
		found, err := rt.config.checkInServer(ctx, part)
		if err != nil {
			return rt.config.withoutDSH(part)
		}
		return found
	}
}

func (c *Config) withoutDSH(part string) Finding {
	return Finding{Part: part, OK: true, Warning: true, Detail: c.Pick("not tested: this needs DSH running with the plugin", "未测试：需要 DSH 正在运行且已加载插件"),
		Fix: c.Pick("start DSH and test again", "请启动 DSH 后再试")}
}

func (c *Config) checkInServer(ctx context.Context, part string) (found Finding, err error) {
	base, err := c.LocalURL()
	if err != nil {
		return found, err
	}
	secret, err := c.Token()
	if err != nil {
		return found, err
	}
	err = askServer(ctx, http.MethodPost, base+dshCheckPath+part, secret, &found)
	return found, err
}

func (rt *runtime) serveDSHCheck(c *httpx.Call, _ httpx.None) (Finding, error) {
	switch find := rt.dshFinders()[c.Path("part")]; {
	case find == nil:
		return Finding{}, httpx.Refuse(http.StatusNotFound, "not_found", "the parts are model, dsh and notes")
	case !rt.link.Connected() && rt.config.DSH.URL == "":
		return rt.config.withoutDSH(c.Path("part")), nil
	default:
		return find(c), nil
	}
}

func (rt *runtime) findBorrowed(ctx context.Context) Finding {
	c, lent := rt.config, rt.models
	lent.chat = rt.link
	warning, err := c.trial(lent, "model")(ctx)
	if err != nil {
		return Finding{Part: "model", Detail: err.Error(), Fix: c.Pick(
			"see that DSH's default model works, or name a model for review in aux.name",
			"请确认 DSH 的默认模型可用，或在 aux.name 里另设一个用于整理的模型")}
	}
	return Finding{Part: "model", OK: true, Detail: c.Pick("borrowed from DSH", "借用 DSH 的模型")}.with(warning)
}

func (rt *runtime) findDSH(ctx context.Context) Finding {
	c := rt.config
	if err := rt.link.CheckPet(); err != nil {
		return Finding{Part: "dsh", OK: true, Warning: true, Detail: c.Pick("DSH did not start dsh-pet", "DSH 没有启动 dsh-pet"), Fix: err.Error()}
	}
	if !c.DSH.Pet.Session && c.DSH.URL == "" { // nothing else calls DSH's web server
		return Finding{Part: "dsh", OK: true, Detail: c.Pick("the plugin is connected", "插件已连接")}
	}
	generation, err := rt.pet.CheckDSH(ctx)
	if err != nil {
		return Finding{Part: "dsh", Detail: err.Error(), Fix: c.Pick(
			"see that DSH is running, and that --dsh-url is its newest start-up link; if a call does not fit, `companion dsh pet --direct` needs none",
			"请确认 DSH 正在运行，且 --dsh-url 是它最新的启动链接；如果某个调用对不上，可改用不需要这些调用的 `companion dsh pet --direct`")}
	}
	return Finding{Part: "dsh", OK: true, Detail: c.Pick("it answers the calls of DSH ", "接口版本：DSH ") + generation}
}

func (rt *runtime) findPet(ctx context.Context) Finding {
	c, home := rt.config, dsh.Home(rt.config.DSH.Home)
	again := c.Pick("run `companion dsh pet` again", "请重新运行 `companion dsh pet`")
	secret, err := rt.petToken(ctx, home, rt.pet.View())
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

func (rt *runtime) findNotes(ctx context.Context) Finding {
	c := rt.config
	switch err := rt.pet.CheckMemory(ctx, rt.chatOrBorrowed()); {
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
