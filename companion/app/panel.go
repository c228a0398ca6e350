package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/internal/api"
	"github.com/companion-go/companion/companion/internal/settings"
	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/internal/web"
)

// addressName is the file in which a running server notes its address, which a flag or port 0 may have chosen.
const addressName = "address.txt"

// saltName is the file that changes when the owner signs out everywhere.
const saltName = "signout.txt"

func (a *App) newPanel(ownerToken string) (*panel.Panel, error) {
	path := a.Config().Path(saltName)
	salt, err := settings.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return panel.New(ownerToken, a.View(), &panel.Options{Salt: strings.TrimSpace(string(salt)),
		SaveSalt: func(salt string) error { return settings.WritePrivate(path, []byte(salt+"\n")) }}), nil
}

// reachable returns the address at which this machine reaches a listener.
func reachable(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

// noteAddress writes the file, and returns the function that removes it.
func (a *App) noteAddress(address string) (remove func()) {
	path := a.Config().Path(addressName)
	if err := settings.WritePrivate(path, []byte(address+"\n")); err != nil {
		a.opts.Logger.Warn("`companion panel` may not find this server", "error", err)
	}
	return func() {
		if text, _ := settings.ReadText(path); strings.TrimSpace(string(text)) == address { // else a later server's
			_ = os.Remove(path) // one that stays behind only names a dead address
		}
	}
}

// PanelLink returns a link that signs one browser in to the panel, once. It is empty unless [App.Serve] is ready.
func (a *App) PanelLink() string {
	f := a.site.Load()
	if f == nil {
		return ""
	}
	path, _ := f.panel.Link()
	return "http://" + f.address + path
}

// PanelLink asks the server that runs on the data folder, in any process, for a link as [App.PanelLink] gives.
func (c *Config) PanelLink(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	noted, _ := settings.ReadText(c.Path(addressName)) // without it, the settings say where to look
	address := cmp.Or(strings.TrimSpace(string(noted)), reachable(c.Listen))
	var health struct{ Service string }
	// The token is not shown to another program that has the port.
	if err := askServer(ctx, http.MethodGet, "http://"+address+"/health", "", &health); err != nil || health.Service != "companion" {
		return "", fmt.Errorf(c.Text("no companion answers at %s; start one with `companion serve`"), address)
	}
	token, err := c.Token()
	if err != nil {
		return "", err
	}
	var link api.SignInLink
	if err := askServer(ctx, http.MethodPost, "http://"+address+"/api/links", token, &link); err != nil {
		return "", fmt.Errorf(c.Text("the companion at %s gave no link (%w); give this command the same --data"), address, err)
	}
	if c.Owner != DefaultOwner && c.Owner != link.Scope {
		return "", fmt.Errorf(c.Text("the server's panel shows the scope %q; start it with --scope to see another"), link.Scope)
	}
	return link.URL, nil
}

// askServer calls a route of a running server, and decodes its answer.
func askServer(ctx context.Context, method, url, token string, answer any) error {
	direct := web.Client(&http.Transport{DisableKeepAlives: true}) // no proxy sees the token
	res, err := web.Call(ctx, direct, method, url, token, nil)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return errors.New(res.Status)
	}
	return json.NewDecoder(io.LimitReader(res.Body, 1<<16)).Decode(answer)
}
