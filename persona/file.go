package persona

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A File is the content of a card file: a card or a world book.
type File struct {
	Card *Card // nil if the file is a world book
	Book *Book // nil if the file is a card
	// Warnings list what the file asks for that will not work as it does in other programs.
	Warnings []string
}

func (f *File) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// Load reads the file at path as [Read] does. A world book without a name is named after the file.
func Load(path string) (*File, error) {
	r, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	file, err := Read(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if file.Book != nil && strings.TrimSpace(file.Book.Name) == "" {
		file.Book.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	return file, nil
}

// Read reads a Character Card V1, V2 or V3 as JSON, PNG or CHARX, a V3 lorebook,
// SillyTavern's World Info, or a [Card] as encoding/json writes it. The content
// tells which. What is wrong with it, its size included, gives [ErrInvalid].
func Read(r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("read card: %w", err)
	}
	file, err := decode(data)
	if err != nil {
		return nil, err
	}
	if file.Card != nil {
		err = file.Card.Validate()
	} else {
		err = file.Book.Validate()
	}
	if err != nil {
		return nil, err
	}
	file.listUnsupported()
	return file, nil
}

func decode(data []byte) (*File, error) {
	switch {
	case len(data) > MaxFileSize:
		return nil, invalid("the file is over the limit of %d MiB", MaxFileSize>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, invalid("the file is empty")
	}
	// A CHARX archive may follow a picture, so it is looked for first.
	archive, zipErr := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case archive != nil && len(archive.File) > 0:
		return readCHARX(archive)
	case bytes.HasPrefix(data, []byte(pngSignature)):
		return readPNG(data)
	case bytes.HasPrefix(data, []byte("PK")):
		return nil, invalid("the archive is empty, damaged or cut off (%v)", zipErr)
	case imageURL(data[:min(len(data), 64)]) != "":
		return nil, invalid("only PNG pictures can hold a character card; use the original PNG, JSON or CHARX file")
	}
	return readJSON(data, "", nil)
}

// Format is a file format that [Card.Export] writes.
type Format string

// The formats. A PNG file holds both a V2 and a V3 card.
const (
	V2    Format = "v2"
	V3    Format = "v3"
	PNG   Format = "png"
	CHARX Format = "charx"
)

// Export returns the card as a file from which [Read] gets the same card. What the
// specifications have no field for, such as a second book, goes in extensions.companion.
func (c *Card) Export(format Format) ([]byte, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	own := extension{Card: *c}
	switch format {
	case V2:
		return withinLimit(indent(writeCard(own, 2, nil)))
	case V3:
		var icon *asset
		if avatar, ext := imageOf(c.Avatar); avatar != nil {
			icon, own.Avatar = &asset{Type: "icon", URI: c.Avatar, Name: "main", Ext: ext}, ""
		}
		return withinLimit(indent(writeCard(own, 3, icon)))
	case PNG:
		return withinLimit(writePNG(c))
	case CHARX:
		return withinLimit(writeCHARX(c))
	}
	return nil, fmt.Errorf("unknown card format %q; use v2, v3, png or charx", format)
}

// Export returns the book as a SillyTavern World Info file.
func (b *Book) Export() ([]byte, error) {
	if err := b.Validate(); err != nil {
		return nil, err
	}
	return withinLimit(indent(writeWorldInfo(b)))
}

func indent(o *object) ([]byte, error) {
	var buf bytes.Buffer
	err := json.Indent(&buf, o.rest(), "", "  ")
	return append(buf.Bytes(), '\n'), err
}

// withinLimit refuses to write a file that could not be read again.
func withinLimit(data []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, fmt.Errorf("export card: %w", err)
	}
	if len(data) > MaxFileSize {
		return nil, invalid("the file would be over the limit of %d MiB; CHARX is the smallest format", MaxFileSize>>20)
	}
	return data, nil
}
