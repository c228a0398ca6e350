package dsh

import (
	"cmp"
	"net/http"
)

func (s *Sidecar) health(r *http.Request) (any, error) {
	degraded := s.engine().Health(r.Context()).Degraded
	status := object{"status": "ok", "dsh": s.opts.Link.Connected(), "dataDir": s.opts.DataDir}
	if degraded != "" {
		status["status"], status["degraded"] = "degraded", degraded
	}
	return status, nil
}

// hostList passes on one of DSH's own lists.
func (s *Sidecar) hostList(name string) handler {
	return func(r *http.Request) (any, error) {
		list, err := s.opts.Link.list(r.Context(), "/"+name, r.FormValue("cwd"))
		return object{name: list}, err
	}
}

// A profile is the owner's settings. A field that a request leaves out stays as it is.
type profile struct {
	UserName *string `json:"userName"`
	Locale   *string `json:"locale"`
	Timezone *string `json:"timezone"`
	DataDir  *string `json:"dataDir"`
}

func (s *Sidecar) getProfile(r *http.Request) (any, error) {
	o, err := s.store.Owner(r.Context(), s.scope("").Everything())
	return profile{&o.Name, &o.Language, &o.Zone, &s.opts.DataDir}, err
}

func (s *Sidecar) setProfile(r *http.Request, p profile) (any, error) {
	if p.DataDir != nil && *p.DataDir != s.opts.DataDir {
		return nil, invalidf("the data folder cannot move while it is in use; close DSH, move the folder, and run `companion --data DIR dsh install`")
	}
	view := s.scope("").Everything()
	o, err := s.store.Owner(r.Context(), view)
	if err != nil {
		return nil, err
	}
	o.Name, o.Language, o.Zone = *cmp.Or(p.UserName, &o.Name), *cmp.Or(p.Locale, &o.Language), *cmp.Or(p.Timezone, &o.Zone)
	if err := s.store.SetOwner(r.Context(), view, o); err != nil {
		return nil, err
	}
	return s.getProfile(r)
}
