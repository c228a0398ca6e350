package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/companion-go/companion/companion/app"
)

// A shell is the surroundings of one run: its streams and its environment.
// Results go to stdout; progress, warnings and errors go to stderr.
type shell struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	env            app.Env
	browse         func(url string) error // opens a page in the user's browser

	config   *app.Config // once loaded
	json     bool        // --json is given
	writeErr error       // the first failure to write a result, which fails the run
}

// load reads the settings.
func (sh *shell) load() (config *app.Config, err error) {
	sh.env.Logger = slog.New(slog.NewTextHandler(sh.stderr, nil))
	sh.config, err = app.Load(sh.env)
	return sh.config, err
}

// text returns an English text in the user's language.
func (sh *shell) text(english string) string {
	if sh.config != nil {
		return sh.config.Text(english)
	}
	return sh.env.Text(english)
}

// printf writes a line of the result. Control characters are shown as spaces, so that stored
// text cannot steer the terminal.
func (sh *shell) printf(format string, args ...any) {
	sh.write(printable(fmt.Sprintf(format, args...)) + "\n")
}

// printJSON writes a result as one line of JSON.
func (sh *shell) printJSON(value any) {
	enc := json.NewEncoder(sh.stdout)
	enc.SetEscapeHTML(false)
	if sh.writeErr == nil {
		sh.writeErr = enc.Encode(value)
	}
}

func (sh *shell) write(text string) {
	if sh.writeErr == nil {
		_, sh.writeErr = io.WriteString(sh.stdout, text)
	}
}

// notef writes a line that is no part of the result.
func (sh *shell) notef(format string, args ...any) {
	fmt.Fprintln(sh.stderr, printable(fmt.Sprintf(format, args...)))
}

// warnf reports something that failed without failing the command.
func (sh *shell) warnf(format string, args ...any) {
	sh.notef(sh.text("warning: ")+format, args...)
}

// confirm asks a question on a terminal. Anywhere else the answer is no.
func (sh *shell) confirm(question string) bool {
	if !isTerminal(sh.stdin) {
		return false
	}
	fmt.Fprint(sh.stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(sh.stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes" || answer == "是"
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}

// minuteLayout is how a time is printed.
const minuteLayout = "2006-01-02 15:04"
