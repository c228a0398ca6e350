package persona

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// The URI forms of Character Card V3. The first is spelt so in the specification.
const (
	embeddedURI = "embeded://"
	defaultURI  = "ccdefault:"
)

// An asset is a picture or other file that a V3 card lists.
type asset struct {
	Type string `json:"type"`
	URI  string `json:"uri"`
	Name string `json:"name"`
	Ext  string `json:"ext"`
}

// imageURL returns a data URL, or "" if data is not a picture of a common kind.
func imageURL(data []byte) string {
	kind := http.DetectContentType(data)
	if !strings.HasPrefix(kind, "image/") {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// imageOf returns the picture in a data URL and its usual file extension, or nil.
func imageOf(url string) (data []byte, ext string) {
	header, body, _ := strings.Cut(url, ";base64,")
	if !strings.HasPrefix(header, "data:image/") {
		return nil, ""
	}
	data, err := base64.StdEncoding.DecodeString(body)
	ext, isImage := strings.CutPrefix(http.DetectContentType(data), "image/")
	if err != nil || !isImage {
		return nil, ""
	}
	return data, ext
}

// assetsOf returns a card's assets, as written and as read.
func assetsOf(data *object) (written []json.RawMessage, assets []asset) {
	if json.Unmarshal(data.fields["assets"], &written) != nil {
		return nil, nil
	}
	assets = make([]asset, len(written))
	for i, item := range written {
		_ = json.Unmarshal(item, &assets[i]) // one that cannot be read is kept, and not used
	}
	return written, assets
}

// takeIcon removes the main icon from the assets and files and returns it as a
// data URL. An icon on the web stays where it is: no URL is ever fetched.
func takeIcon(data *object, files map[string][]byte) (url string) {
	written, assets := assetsOf(data)
	i := slices.IndexFunc(assets, func(a asset) bool { return a.Type == "icon" && a.Name == "main" })
	if i < 0 {
		return ""
	}
	uri := assets[i].URI
	if path, ok := strings.CutPrefix(uri, embeddedURI); ok {
		if url = imageURL(files[path]); url != "" {
			delete(files, path)
		}
	} else if picture, _ := imageOf(uri); picture != nil {
		url = imageURL(picture)
	}
	if url == "" && uri != defaultURI {
		return ""
	}
	data.take("assets")
	if written = slices.Delete(written, i, i+1); len(written) > 0 {
		data.set("assets", written)
	}
	return url
}

// putIcon lists icon as the first asset. Without an icon, other assets are left as they are.
func putIcon(data *object, icon *asset) {
	if icon != nil {
		written, _ := assetsOf(data)
		data.set("assets", append([]json.RawMessage{encode(icon)}, written...))
	}
}
