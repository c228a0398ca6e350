package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) dshPetCommand(shared ...cli.Flag) *cli.Command {
	return &cli.Command{Name: "pet", Usage: "Have the companion answer dsh-pet, the desktop pet", Action: sh.withApp(sh.dshPet), Flags: dshFlags(append(shared,
		&cli.StringFlag{Name: "workspace", Usage: "share the memory, persona and notes of the workspace in `DIR`", TakesFile: true, Validator: notBlank},
		&cli.BoolFlag{Name: "global", Usage: "use the global memory; with --workspace, only its persona and notes are shared"},
		&cli.BoolFlag{Name: "session", Usage: "answer through a read-only DSH session in the workspace"},
		&cli.BoolFlag{Name: "direct", Usage: "answer with the engine (the default)"})...)}
}

func workspaceDir(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return filepath.Abs(dir)
}

// petSettings returns the settings that the flags ask for. What they leave open stays as it is.
func (sh *shell) petSettings(cmd *cli.Command, config *app.Config) (s app.PetSettings, err error) {
	s = config.DSH.Pet
	s.Session = cmd.Bool("session") || s.Session && !cmd.Bool("direct")
	if dir := cmd.String("workspace"); dir != "" {
		s.Global = false
		if s.Workspace, err = workspaceDir(dir); err != nil {
			return s, err
		}
	} else if cmd.Bool("global") && !s.Session {
		s.Workspace = ""
	}
	s.Global = s.Global || cmd.Bool("global") || config.DSH.Memory != string(dsh.PerWorkspace)
	switch {
	case cmd.NArg() > 0:
		return s, usagef(cmd, "%s", sh.text("name the workspace with --workspace"))
	case cmd.Bool("session") && cmd.Bool("direct"):
		return s, usagef(cmd, "%s", sh.text("choose --session or --direct"))
	case s.Session && s.Workspace == "":
		return s, usagef(cmd, "%s", sh.text("--session needs --workspace"))
	}
	return s, nil
}

func (sh *shell) dshPet(ctx context.Context, cmd *cli.Command, a *app.App) error {
	config := a.Config()
	settings, err := sh.petSettings(cmd, config)
	if err != nil {
		return err
	}
	home, plugin, err := sh.dshTarget(cmd, config)
	if err != nil {
		return err
	}
	change, warnings, err := a.InstallPet(ctx, home, plugin, settings, cmd.StringSlice("profile")...)
	if err != nil {
		return err
	}
	sh.notef(sh.text("The pet is to be %s."), config.DescribePet(settings))
	if (settings.Workspace == "" || settings.Global) && config.DSH.Memory != string(dsh.Global) {
		sh.warnf(sh.text("DSH's sessions keep one memory for each %s, which this pet will not see; give it a --workspace, or set dsh.memory to global"), config.DSH.Memory)
	}
	for _, warning := range warnings {
		sh.warnf("%s", warning)
	}
	return sh.dshApply(cmd, change, nil)
}

func (sh *shell) dshImport(ctx context.Context, cmd *cli.Command, a *app.App) error {
	config := a.Config()
	dir := cmp.Or(cmd.Args().First(), config.DSH.Pet.Workspace)
	if dir == "" || cmd.NArg() > 1 {
		return usagef(cmd, "%s", sh.text("name one workspace"))
	}
	scope, pet := a.Scope(), config.DSH.Pet
	petIsGlobal := pet.Global && dsh.WorkspaceID(pet.Workspace) == dsh.WorkspaceID(dir)
	if config.DSH.Memory == string(dsh.PerWorkspace) && !cmd.Bool("global") && !petIsGlobal {
		scope.Pool = memory.WorkspacePool(dsh.WorkspaceID(dir))
	}
	added, withdrawn, err := dsh.ImportNotes(ctx, a.Store, scope, dir, a.Now().Location())
	if err == nil {
		sh.printf(sh.text("passages added: %d, withdrawn: %d"), added, withdrawn)
	}
	return err
}
