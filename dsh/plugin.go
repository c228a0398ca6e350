package dsh

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
)

const (
	pluginName = "dsh-companion"
	patchName  = "cordis.patch.yml"
	// protocol numbers the calls between the plugin and the sidecar. plugin/sidecar.js has the same number.
	protocol = 1
)

//go:embed plugin/*.js plugin/package.json
var pluginSource embed.FS

// A Plugin is the DSH plugin, with what it needs to reach a [Sidecar].
type Plugin struct {
	URL  string `json:"url"`  // where the sidecar listens, such as http://127.0.0.1:8790
	Data string `json:"data"` // the absolute path of the folder whose token.txt holds the sidecar's bearer token
	// Command starts the sidecar when none answers. If it is empty, the plugin waits for one.
	Command []string `json:"command,omitempty"`
}

type pluginFile struct {
	name    string
	content []byte
}

func (p Plugin) files() ([]pluginFile, error) {
	if u, err := url.Parse(p.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the sidecar's URL must look like http://127.0.0.1:8790")
	}
	if !filepath.IsAbs(p.Data) {
		return nil, errors.New("the data folder must be an absolute path")
	}
	// JSON is YAML too, and keeps any path a plain string.
	config, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	files := []pluginFile{{patchName, fmt.Appendf(nil, "- insert:\n    - id: companion\n      name: %s\n      config: %s\n", pluginName, config)}}
	entries, _ := pluginSource.ReadDir("plugin") // what is embedded can always be read
	for _, entry := range entries {
		content, _ := pluginSource.ReadFile("plugin/" + entry.Name())
		files = append(files, pluginFile{entry.Name(), content})
	}
	return files, nil
}

// WriteTarball writes the plugin as an npm package, which DSH's plugin page can add.
func (p Plugin) WriteTarball(w io.Writer) error {
	files, err := p.files()
	if err != nil {
		return err
	}
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: "package/" + f.name, Mode: 0o644, Size: int64(len(f.content))}); err != nil {
			return err
		}
		if _, err := io.Copy(archive, bytes.NewReader(f.content)); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}
