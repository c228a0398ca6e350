package app

import (
	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/hub"
)

// HubSettings name another companion's server, whose memory this one shares.
type HubSettings struct {
	URL     string `json:"url" env:"COMPANION_HUB_URL" is:"url"` // another companion, whose memory this one shares
	KeyEnv  string `json:"key_env" is:"variable"`                // a variable that holds its token, besides COMPANION_HUB_TOKEN
	KeyFile string `json:"key_file"`                             // a file that holds it, relative to the data folder
	Scene   string `json:"scene"`                                // where this one's talk is said to take place; if empty, the token's scene
}

// connectHub returns nil if no hub is set.
func (c *Config) connectHub() (companion.Hub, error) {
	if c.Hub.URL == "" {
		return nil, nil
	}
	token, err := c.key("hub", Endpoint{KeyEnv: c.Hub.KeyEnv, KeyFile: c.Hub.KeyFile})
	if err != nil {
		return nil, err
	}
	client, err := hub.New(c.Hub.URL, token, hub.Options{Owner: c.Owner, Scene: c.Hub.Scene})
	if err != nil {
		return nil, err
	}
	return client, nil
}
