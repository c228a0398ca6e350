package app

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/httpx"
)

// DSHSettings say how the plugin behaves in DeepSeek Harness.
type DSHSettings struct {
	Memory  string   `json:"memory" oneof:"workspace session global"` // which sessions share what they remember
	Exclude []string `json:"exclude"`                                 // agent presets and plugins whose turns are left alone

	Home string      `json:"home"`                                 // DSH's folder, as last set up
	URL  string      `json:"url" env:"COMPANION_DSH_URL" is:"url"` // DSH's address or start-up link, where the plugin does not tell it
	Pet  PetSettings `json:"pet"`
}

// LocalURL returns the address at which programs on this computer reach the server.
func (c *Config) LocalURL() (string, error) {
	if _, port, err := net.SplitHostPort(c.Listen); err != nil || port == "0" {
		return "", fmt.Errorf(c.Text("DSH needs a fixed port, and listen is %q"), c.Listen)
	}
	return "http://" + reachable(c.Listen), nil
}

// chatOrBorrowed returns the chat model or, if none is set, the one that a running DSH lends.
// A model that is set wrongly is not replaced: the user has not chosen to send their talk to DSH's.
func (rt *runtime) chatOrBorrowed() model.Model {
	if rt.chat != nil || rt.problems["model"] != nil {
		return rt.chat
	}
	return model.Func(func(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
		resp, err := rt.link.Generate(ctx, req, emit)
		if errors.Is(err, dsh.ErrClosed) {
			err = fmt.Errorf("%w (%w)", companion.ErrNoModel, err)
		}
		return resp, err
	})
}

func (rt *runtime) borrows() bool { return rt.problems["model"] == nil && rt.link.Connected() }

func (rt *runtime) newSidecar() *dsh.Sidecar {
	c := rt.config
	return dsh.NewSidecar(rt.getEngine, rt.store, c.Owner, &dsh.Options{Personas: rt.personas, Link: rt.link,
		Sharing: dsh.Sharing(c.DSH.Memory), Exclude: c.DSH.Exclude, Language: string(c.lang), DataDir: c.Dir})
}

func (rt *runtime) getEngine() *companion.Engine { return rt.engine }

func (rt *runtime) mountDSH(srv *server.Server) {
	rt.sidecar.Mount(srv)
	rt.pet.Mount(srv)
	httpx.Mount(srv, httpx.OwnerOnly(rt.view(), "forbidden",
		httpx.JSON("POST "+dshCheckPath+"{part}", "Test the model, dsh or notes through a connected DSH",
			rt.serveDSHCheck))...)
}
