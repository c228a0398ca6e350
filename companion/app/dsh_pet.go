package app

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
)

const (
	petTokenName = "dsh-pet"
	petUpkeep    = 10 * time.Minute
	cardTokens   = 3000
)

// PetSettings say how dsh-pet is answered. [App.InstallPet] sets them, together with the token that they need.
type PetSettings struct {
	Workspace string `json:"workspace"` // the folder whose memory, persona and notes it shares
	Global    bool   `json:"global"`    // it has the global memory even with a workspace
	Session   bool   `json:"session"`   // a DSH session answers, in place of the engine
}

func (rt *runtime) newPet(s PetSettings) *dsh.Pet {
	c := rt.config
	opts := &dsh.PetOptions{Workspace: s.Workspace, Global: s.Global, Session: s.Session, URL: c.DSH.URL, Link: rt.link,
		CardTokens: cardTokens, Language: string(c.lang), Logger: rt.log}
	if c.Context > 0 && !s.Session {
		opts.CardTokens = min(cardTokens, c.Context/4+1)
	}
	return dsh.NewPet(rt.getEngine, rt.store, c.Owner, opts)
}

// tendPet keeps the memory card fresh, and the speech bubble patched over upgrades of dsh-pet.
func (rt *runtime) tendPet(ctx context.Context) error {
	home := dsh.Home(rt.config.DSH.Home)
	for next := time.Duration(0); home != "" && wait.For(ctx, next) == nil; next = petUpkeep {
		if err := rt.refreshPet(home); err != nil {
			rt.log.Warn("the pet's upkeep failed", "error", err)
		}
	}
	return nil
}

func (rt *runtime) refreshPet(home dsh.Home) error {
	if secret, err := home.PetToken(); secret == "" {
		return err
	}
	_, cardErr := rt.pet.RefreshCard()
	patch, warnings, err := home.PatchPet()
	if err == nil {
		_, err = patch.Apply()
	}
	for _, warning := range warnings {
		rt.log.Warn("the pet's bubble is not patched", "why", warning)
	}
	return errors.Join(cardErr, err)
}

// petToken returns the token that DSH holds for the pet, or "" unless it stands for view.
func (rt *runtime) petToken(ctx context.Context, home dsh.Home, view memory.View) (string, error) {
	secret, err := home.PetToken()
	if secret == "" {
		return "", err
	}
	grant, err := token.New(rt.store).Lookup(ctx, secret)
	if errors.Is(err, memory.ErrNotFound) || err == nil && grant.View.Key() != view.Key() {
		return "", nil
	}
	return secret, err
}

// A petChange is [dsh.Home.InstallPet] with what belongs to it on this side.
type petChange struct {
	dsh.Change
	settled bool // the token and the settings are in place
	apply   func() (backup string, err error)
}

func (c petChange) Empty() bool            { return c.settled && c.Change.Empty() }
func (c petChange) Apply() (string, error) { return c.apply() }

// InstallPet plans [dsh.Home.InstallPet] for a pet with these settings. Applying the change also
// writes them and, unless DSH has a token that fits, issues one in place of the last.
func (a *App) InstallPet(ctx context.Context, home dsh.Home, plugin dsh.Plugin, s PetSettings, profiles ...string) (_ dsh.Change, warnings []string, err error) {
	rt := a.current()
	c, view := rt.config, rt.newPet(s).View()
	secret, err := rt.petToken(ctx, home, view)
	if err != nil {
		return nil, nil, err
	}
	setup := dsh.PetSetup{URL: plugin.URL, Token: secret, Session: s.Session, Plugin: &plugin}
	if secret == "" {
		setup.Token = "to be issued"
	}
	planned, warnings, err := home.InstallPet(setup, profiles...)
	if err != nil {
		return nil, nil, err
	}
	apply := func() (backup string, err error) {
		if secret != "" {
			backup, err = planned.Apply()
		} else {
			backup, err = rt.applyWithToken(ctx, view, func(secret string) (dsh.Change, error) {
				setup.Token = secret
				change, _, err := home.InstallPet(setup, profiles...)
				return change, err
			})
		}
		if err != nil {
			return backup, err
		}
		return backup, a.Configure(map[string]string{"dsh.home": string(home), "dsh.pet.workspace": s.Workspace,
			"dsh.pet.global": strconv.FormatBool(s.Global), "dsh.pet.session": strconv.FormatBool(s.Session)})
	}
	return petChange{planned, c.DSH.Pet == s && c.DSH.Home == string(home), apply}, warnings, nil
}

// applyWithToken issues a pet token and applies the change that holds it. One pet token is left: the old one after a failure.
func (rt *runtime) applyWithToken(ctx context.Context, view memory.View, plan func(secret string) (dsh.Change, error)) (backup string, err error) {
	keyring, owner := token.New(rt.store), view.Scope.Owner
	earlier, err := keyring.List(ctx, owner)
	if err != nil {
		return "", err
	}
	secret, grant, err := keyring.Create(ctx, token.Grant{Name: petTokenName, View: view})
	if err != nil {
		return "", err
	}
	change, err := plan(secret)
	if err == nil {
		backup, err = change.Apply()
	}
	if err != nil {
		return backup, errors.Join(err, keyring.Revoke(ctx, owner, grant.ID))
	}
	for _, old := range earlier {
		if old.Name == petTokenName {
			err = errors.Join(err, keyring.Revoke(ctx, owner, old.ID))
		}
	}
	return backup, err
}
