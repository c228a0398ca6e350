package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone database

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/texts"
)

// A rule says what is wrong with a setting's text.
type rule func(text string, l lang.Lang) error

// rules holds what the "is" tag of a setting can name.
var rules = map[string]rule{
	"url": func(text string, l lang.Lang) error {
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New(texts.In(l, "write a whole address, such as https://api.deepseek.com/v1"))
		}
		return nil
	},
	"tokens": func(text string, l lang.Lang) error {
		if _, err := strconv.ParseUint(text, 10, 24); err != nil && !strings.EqualFold(text, "auto") {
			return errors.New(texts.In(l, "write auto, a number of tokens, or 0 to turn it off"))
		}
		return nil
	},
	"database": func(text string, l lang.Lang) error {
		if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
			return errors.New(texts.In(l, "write a PostgreSQL URL, such as postgres://user@host/companion"))
		}
		return nil
	},
	"address": func(text string, l lang.Lang) error {
		_, port, err := net.SplitHostPort(text)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
			return fmt.Errorf(texts.In(l, "%.40q is not a host and port, such as 127.0.0.1:8790"), text)
		}
		return nil
	},
	"variable": func(text string, l lang.Lang) error {
		if !variableName.MatchString(text) {
			return errors.New(texts.In(l, "write the name of an environment variable, such as DEEPSEEK_API_KEY, and not the key itself"))
		}
		return nil
	},
	"object": func(text string, l lang.Lang) error {
		if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
			return errors.New(texts.In(l, `write a JSON object, such as {"enable_thinking": false}`))
		}
		return nil
	},
	"zone": func(text string, l lang.Lang) error {
		if _, err := ParseZone(text); err != nil {
			return fmt.Errorf(texts.In(l, "%.40q is not a time zone, such as Asia/Shanghai or +08:00"), text)
		}
		return nil
	},
}

var (
	// variableName takes one letter case only, which most keys are not in.
	variableName = regexp.MustCompile(`^([A-Z_][A-Z0-9_]{0,63}|[a-z_]{1,30}[0-9]?)$`)
	zoneOffset   = regexp.MustCompile(`^(?i:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
)

// ParseZone reads a time zone's name, such as "Asia/Shanghai", or an offset, such
// as "+08:00" or "UTC+8". The empty name is the system's zone.
func ParseZone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	if m := zoneOffset.FindStringSubmatch(name); m != nil {
		offset, _ := time.ParseDuration(m[1] + m[2] + "h0" + m[3] + "m")
		return time.FixedZone(name, int(offset.Seconds())), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a time zone, such as Asia/Shanghai or +08:00", name)
	}
	return zone, nil
}
