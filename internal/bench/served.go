package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/web"
)

// A served is the real program, serving a store that it has imported.
type served struct {
	dir, url, token string
	imported, cold  time.Duration // cold runs from the start of the process to the first recall's answer
	importCPU       time.Duration
	stop            func()
}

func (b *bench) command(ctx context.Context, dir, upstream string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.bin, append([]string{"--data", dir}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "COMPANION_") }),
		"COMPANION_MODEL_URL="+upstream+"/v1", "COMPANION_MODEL=mock")
	return cmd
}

func (b *bench) build(ctx context.Context) error {
	if b.bin != "" {
		return nil
	}
	b.bin = filepath.Join(b.dir, "companion.exe")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", b.bin, "./cmd/companion")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func (b *bench) writeMessages(path string, n int) error {
	var lines bytes.Buffer
	for m := range b.messages(n) {
		_ = json.NewEncoder(&lines).Encode(m) // it was read from JSON
	}
	return os.WriteFile(path, lines.Bytes(), 0o600)
}

// start imports n messages and serves them. config is the text of config.json.
func (b *bench) start(ctx context.Context, n int, upstream, config string) (*served, error) {
	s := &served{dir: filepath.Join(b.dir, fmt.Sprint("data", n))}
	if err := b.writeMessages(s.dir+".jsonl", n); err != nil {
		return nil, err
	}
	importing := b.command(ctx, s.dir, upstream, "import", s.dir+".jsonl")
	began := time.Now()
	if out, err := importing.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("import: %w: %s", err, out)
	}
	s.imported, s.importCPU = time.Since(began), importing.ProcessState.UserTime()+importing.ProcessState.SystemTime()

	if err := os.WriteFile(filepath.Join(s.dir, "config.json"), []byte(config), 0o600); err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	s.url = "http://" + free.Addr().String()
	cmd := b.command(ctx, s.dir, upstream, "serve", "--listen", free.Addr().String())
	began = time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.stop = func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }
	for {
		token, _ := os.ReadFile(filepath.Join(s.dir, "token.txt"))
		s.token = strings.TrimSpace(string(token))
		if _, err = s.recall(ctx)("painting"); err == nil {
			s.cold = time.Since(began)
			return s, nil
		}
		if ctx.Err() != nil || time.Since(began) > 5*time.Minute {
			s.stop()
			return nil, fmt.Errorf("serve: %w", err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// post returns the time until a line of the answer holds marker.
func post(ctx context.Context, url, token string, body any, marker string) (took time.Duration, err error) {
	began := time.Now()
	resp, err := web.Call(ctx, http.DefaultClient, http.MethodPost, url, token, body)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	for lines := bufio.NewReader(resp.Body); ; {
		line, err := lines.ReadString('\n')
		if resp.StatusCode == http.StatusOK && strings.Contains(line, marker) {
			took = time.Since(began)
			_, err = io.Copy(io.Discard, lines)
			return took, err
		}
		if err != nil {
			return 0, fmt.Errorf("status %d, and no %s in the answer", resp.StatusCode, marker)
		}
	}
}

func (s *served) recall(ctx context.Context) func(string) (time.Duration, error) {
	return func(query string) (time.Duration, error) {
		return post(ctx, s.url+"/v1/recall", s.token, map[string]any{"query": query, "k": 10}, `"hits"`)
	}
}
