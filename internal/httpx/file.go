package httpx

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

// Body returns an upload. It fails if the client falls silent.
func (c *Call) Body() io.Reader { return upload{c} }

type upload struct{ *Call }

func (u upload) Read(p []byte) (int, error) {
	if err := u.Err(); err != nil {
		return 0, err
	}
	control := http.NewResponseController(u.Writer)
	_ = control.SetReadDeadline(time.Now().Add(time.Minute)) // not every ResponseWriter has deadlines
	n, err := u.Request.Body.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge && !errors.Is(err, io.EOF) {
		return n, Invalid("the file did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	return n, err
}

// FileName returns the parameter "file" as a name that is safe in any folder.
func (c *Call) FileName() string {
	name := c.Text("file")
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, name), ". ")
	if !filepath.IsLocal(name) || len(name) > 200 {
		return "upload"
	}
	return name
}

// Without returns err with a text, such as the path of a scratch folder, taken out of its message.
func (c *Call) Without(err error, text string) error {
	if err == nil {
		return nil
	}
	e := *c.route.Errors(err)
	e.Message = strings.ReplaceAll(e.Message, text, "")
	return &e
}

// Picture answers with an image that can run no script, and that no cache keeps past a forget.
func (c *Call) Picture(mediaType string, data []byte) {
	c.Writer.Header().Set("Content-Type", mediaType)
	c.Writer.Header().Set("Content-Security-Policy", "sandbox")
	c.Writer.Header().Set("Cache-Control", "no-store")
	_, _ = c.Writer.Write(data) // a client that has gone needs no answer
}

// Download answers with a file that write makes. If that fails midway the
// connection is broken, so that half a file cannot pass for a whole one.
func (c *Call) Download(name, mediaType string, write func(io.Writer) error) error {
	d := &download{w: c.Writer, name: name, mediaType: mediaType}
	err := write(d)
	if err != nil && d.begun {
		panic(http.ErrAbortHandler)
	} else if err == nil {
		_, _ = d.Write(nil) // an empty file has its headers too
	}
	return err
}

type download struct {
	w               http.ResponseWriter
	name, mediaType string
	begun           bool
}

func (d *download) Write(p []byte) (int, error) {
	if h := d.w.Header(); !d.begun {
		d.begun = true
		h.Set("Content-Type", d.mediaType)
		h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
		h.Set("Cache-Control", "no-store")
	}
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	return d.w.Write(p)
}
