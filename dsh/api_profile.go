package dsh

import (
	"cmp"

	"github.com/companion-go/companion/internal/httpx"
)

func (s *Sidecar) health(c *httpx.Call, _ httpx.None) (object, error) {
	degraded := s.engine().Health(c).Degraded
	status := object{"status": "ok", "dsh": s.opts.Link.Connected(), "dataDir": s.opts.DataDir}
	if degraded != "" {
		status["status"], status["degraded"] = "degraded", degraded
	}
	return status, nil
}

// hostList returns the route that passes on one of DSH's own lists.
func (s *Sidecar) hostList(name string) httpx.Route {
	return route(APIPath, "GET "+name, "Pass on DSH's list of "+name, func(c *httpx.Call, _ httpx.None) (object, error) {
		list, err := s.opts.Link.list(c, "/"+name, c.Text("cwd"))
		return object{name: list}, err
	})
}

// A profile is the owner's settings. A field that a request leaves out stays as it is.
type profile struct {
	UserName *string `json:"userName,omitempty"`
	Locale   *string `json:"locale,omitempty"`
	Timezone *string `json:"timezone,omitempty"`
	DataDir  *string `json:"dataDir,omitempty"`
}

func (s *Sidecar) getProfile(c *httpx.Call, _ httpx.None) (profile, error) {
	o, err := s.store.Owner(c, s.scope("").Everything())
	return profile{&o.Name, &o.Language, &o.Zone, &s.opts.DataDir}, err
}

func (s *Sidecar) setProfile(c *httpx.Call, p profile) (profile, error) {
	if p.DataDir != nil && *p.DataDir != s.opts.DataDir {
		return profile{}, httpx.Invalid("the data folder cannot move while it is in use; close DSH, move the folder, and run `companion --data DIR dsh install`")
	}
	view := s.scope("").Everything()
	o, err := s.store.Owner(c, view)
	if err != nil {
		return profile{}, err
	}
	o.Name, o.Language, o.Zone = *cmp.Or(p.UserName, &o.Name), *cmp.Or(p.Locale, &o.Language), *cmp.Or(p.Timezone, &o.Zone)
	if err := s.store.SetOwner(c, view, o); err != nil {
		return profile{}, err
	}
	return s.getProfile(c, httpx.None{})
}
