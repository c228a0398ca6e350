package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/internal/files"
)

// files returns cmd's arguments with wildcards expanded: Windows shells leave that to the program.
func (sh *shell) files(cmd *cli.Command) ([]string, error) {
	var paths []string
	for _, arg := range cmd.Args().Slice() {
		if _, err := os.Stat(arg); err == nil || !strings.ContainsAny(arg, "*?") {
			paths = append(paths, arg)
			continue
		}
		// Brackets are common in file names, and no wildcard on Windows.
		matches, err := filepath.Glob(strings.ReplaceAll(arg, "[", "[[]"))
		if err != nil || len(matches) == 0 {
			return nil, fmt.Errorf(sh.text("no file matches %s"), arg)
		}
		paths = append(paths, matches...)
	}
	return paths, nil
}

// progress returns a bar that shows on a terminal only, and clears itself when finished.
func (sh *shell) progress(title string, total int64) *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(sh.stderr) {
		out = sh.stderr
	}
	return progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(title),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

// dataFiles matches the names that the program uses in its data folder, in any case, as Windows and macOS do.
var dataFiles = regexp.MustCompile(`(?i)^(companion\.db(-\w+)?|companion\.log|config\.json|token\.txt|address\.txt)$`)

// checkOutput keeps a mistyped name from putting a command's output in the place of the store or the settings.
func (sh *shell) checkOutput(path string) error {
	folder, err := os.Stat(filepath.Dir(path))
	data, dataErr := os.Stat(sh.config.Dir)
	if err == nil && dataErr == nil && os.SameFile(folder, data) && dataFiles.MatchString(filepath.Base(path)) {
		return fmt.Errorf(sh.text("%s is one of companion's own files: choose another name"), path)
	}
	return nil
}

// writeWhole replaces a file only once write has succeeded. A new file is private to the user.
func (sh *shell) writeWhole(path string, write func(io.Writer) error) error {
	if err := sh.checkOutput(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // a device or a pipe must not be replaced
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	return files.Replace(path, write)
}
