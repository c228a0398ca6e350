package persona

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

const (
	charxCard     = "card.json"
	maxCharxFiles = 10_000
	maxAssetBytes = 8 << 20 // of the files that are kept beside a card
)

func safePath(path string) bool {
	return fs.ValidPath(path) && path != "." && !strings.ContainsAny(path, `\:`)
}

func readCHARX(archive *zip.Reader) (*File, error) {
	if err := atMost("files in the archive", len(archive.File), maxCharxFiles); err != nil {
		return nil, err
	}
	// The icons come first, so that they are not the ones left out.
	var icons, others []*zip.File
	var card *zip.File
	for _, f := range archive.File {
		f.Name = strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "./") // as some Windows programs write it
		switch {
		case f.Name == "" || strings.HasSuffix(f.Name, "/"):
		case !safePath(f.Name):
			return nil, invalid("the archive has a path that leads outside it: %.80q", f.Name)
		case f.Flags&1 != 0:
			return nil, invalid("the archive is encrypted")
		case strings.EqualFold(f.Name, charxCard):
			card = f
		case strings.HasPrefix(f.Name, "assets/icon/"):
			icons = append(icons, f)
		default:
			others = append(others, f)
		}
	}
	if card == nil {
		return nil, invalid("the archive has no %s at its top", charxCard)
	}
	if card.UncompressedSize64 > MaxFileSize {
		return nil, invalid("%s unpacks to more than %d MiB", charxCard, MaxFileSize>>20)
	}
	text, err := unpack(card)
	if err != nil {
		return nil, err
	}
	files, room, dropped := map[string][]byte{}, uint64(maxAssetBytes), 0
	for _, f := range slices.Concat(icons, others) {
		if f.UncompressedSize64 > room {
			dropped++
			continue
		}
		room -= f.UncompressedSize64
		if files[f.Name], err = unpack(f); err != nil {
			return nil, err
		}
	}
	file, err := readJSON(text, "", files)
	if err == nil && dropped > 0 {
		file.warn("%d embedded files were dropped: only %d MiB of them are kept", dropped, maxAssetBytes>>20)
	}
	return file, err
}

// unpack reads a file whose stated size has been checked; archive/zip refuses to read past that size.
func unpack(f *zip.File) (data []byte, err error) {
	r, err := f.Open()
	if err == nil {
		defer r.Close()
		data, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, invalid("%.80q in the archive is damaged: %v", f.Name, err)
	}
	return data, nil
}

func writeCHARX(c *Card) ([]byte, error) {
	own, files := extension{Card: *c}, map[string][]byte{}
	maps.Copy(files, c.Files)
	var icon *asset
	if avatar, ext := imageOf(c.Avatar); avatar != nil {
		path := "assets/icon/images/main." + ext
		for files[path] != nil {
			path = strings.Replace(path, "main", "main_", 1)
		}
		files[path], own.Avatar = avatar, ""
		icon = &asset{Type: "icon", URI: embeddedURI + path, Name: "main", Ext: ext}
	}
	files[charxCard] = writeCard(own, 3, icon).rest()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for _, path := range sortedKeys(files) {
		w, err := archive.Create(path)
		if err == nil {
			_, err = w.Write(files[path])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buf.Bytes(), err
}
