package persona

import (
	"regexp"
	"strconv"
	"strings"
)

var decoratorLine = regexp.MustCompile(`^@@(@?)([a-z_]+)(?:\s+(.*))?$`)

// decorate applies and removes the decorator lines of Character Card V3, such as
// "@@depth 4". It also returns the names of those that it does not know.
func decorate(e Entry) (_ Entry, unknown []string) {
	if !strings.Contains(e.Content, "@@") {
		return e, nil
	}
	var content strings.Builder
	applied, forced := false, false
	for line := range strings.Lines(e.Content) {
		m := decoratorLine.FindStringSubmatch(strings.TrimSpace(line))
		switch {
		case m == nil:
			content.WriteString(line)
		case m[1] != "" && applied: // a fallback that is not needed
		case m[2] == "activate":
			applied, forced = true, true
		default:
			if applied = applyDecorator(&e, m[2], m[3]); !applied {
				unknown = append(unknown, m[2])
			}
		}
	}
	e.Content = content.String()
	e.Constant = e.Constant || forced
	return e, unknown
}

func applyDecorator(e *Entry, name, value string) bool {
	n, err := strconv.Atoi(value)
	switch role := Role(value); {
	case name == "dont_activate":
		e.Constant, e.Keys = false, nil
	case name == "role" && (role == System || role == User || role == Assistant):
		e.Role = role
	case name == "position" && value == "before_desc":
		e.Place = BeforeCharacter
	case name == "position" && value == "after_desc":
		e.Place = AfterCharacter
	case name == "additional_keys" && len(e.SecondaryKeys) == 0:
		e.SecondaryKeys, e.Logic = strings.Split(value, ","), AnyKey
	case name == "exclude_keys" && len(e.SecondaryKeys) == 0:
		e.SecondaryKeys, e.Logic = strings.Split(value, ","), NoKey
	case err != nil:
		return false
	case name == "depth":
		e.Place, e.Depth = AtDepth, n
	case name == "scan_depth":
		e.ScanDepth = &n
	case name == "activate_only_after":
		e.Delay = n
	default:
		return false
	}
	return true
}
