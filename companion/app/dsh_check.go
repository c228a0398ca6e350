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
	return Finding{Part: part, OK: true, Warning: true, Detail: c.Text("not tested: this needs DSH running with the plugin"),
		Fix: c.Text("start DSH and test again")}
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
		return Finding{Part: "model", Detail: err.Error(), Fix: c.Text("see that DSH's default model works, or name a model for review in aux.name")}
	}
	return Finding{Part: "model", OK: true, Detail: c.Text("borrowed from DSH")}.with(warning)
}

func (rt *runtime) findDSH(ctx context.Context) Finding {
	c := rt.config
	if err := rt.link.CheckPet(); err != nil {
		return Finding{Part: "dsh", OK: true, Warning: true, Detail: c.Text("DSH did not start dsh-pet"), Fix: err.Error()}
	}
	if !c.DSH.Pet.Session && c.DSH.URL == "" { // nothing else calls DSH's web server
		return Finding{Part: "dsh", OK: true, Detail: c.Text("the plugin is connected")}
	}
	generation, err := rt.pet.CheckDSH(ctx)
	if err != nil {
		return Finding{Part: "dsh", Detail: err.Error(), Fix: c.Text("see that DSH is running, and that --dsh-url is its newest start-up link; if a call does not fit, `companion dsh pet --direct` needs none")}
	}
	return Finding{Part: "dsh", OK: true, Detail: c.Text("it answers the calls of DSH ") + generation}
}

func (rt *runtime) findPet(ctx context.Context) Finding {
	c, home := rt.config, dsh.Home(rt.config.DSH.Home)
	again := c.Text("run `companion dsh pet` again")
	secret, err := rt.petToken(ctx, home, rt.pet.View())
	if err == nil && secret == "" {
		err = errors.New(c.Text("the token that DSH holds is revoked, or for another memory"))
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
		return Finding{Part: "pet", OK: true, Warning: true, Detail: c.Text("its work status may cover a reply"), Fix: again}
	}
	return Finding{Part: "pet", OK: true, Detail: c.DescribePet(c.DSH.Pet)}
}

// DescribePet says in a line how a pet with these settings is answered.
func (c *Config) DescribePet(s PetSettings) string {
	way, pool := c.Text("answered directly"), c.Text("the global memory")
	if s.Session {
		way = c.Text("answered by a DSH session")
	}
	if s.Workspace != "" && !s.Global {
		pool = c.Text("the memory of ") + s.Workspace
	}
	return way + c.Text(", with ") + pool
}

func (rt *runtime) findNotes(ctx context.Context) Finding {
	c := rt.config
	switch err := rt.pet.CheckMemory(ctx, rt.chatOrBorrowed()); {
	case errors.Is(err, dsh.ErrNoCanary):
		return Finding{Part: "notes", OK: true, Warning: true, Detail: c.Text("not tested: ") + err.Error(),
			Fix: c.Text("write a few unusual words in that file of the pet's workspace")}
	case err != nil:
		return Finding{Part: "notes", Detail: err.Error(), Fix: c.Text("see that the file has the phrase on a line of its own, and that the model follows instructions and, in a session, can call tools")}
	}
	return Finding{Part: "notes", OK: true, Detail: c.Text("the pet knows the pass phrase")}
}
