package persona

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// A pattern's cost is about the number of instructions that it compiles to. Its memory grows with that,
// and so does the time that it takes for each byte of a text. Its length says little: .{1000} costs 1,000.
const (
	maxPatternCost  = 1_500
	maxPatternsCost = 250_000 // of all that one persona uses
)

var errCostly = errors.New("the pattern costs too much")

// A pattern is a key that is a regular expression.
type pattern struct {
	*regexp.Regexp
	cost int
}

// splitPattern reads a key that is written as a JavaScript regular expression.
func splitPattern(key string) (source, flags string, ok bool) {
	key = strings.TrimSpace(key)
	end := strings.LastIndexByte(key, '/')
	if end < 2 || key[0] != '/' || strings.Trim(key[end+1:], "gimsuy") != "" {
		return "", "", false
	}
	return key[1:end], key[end+1:], true
}

var unicodeEscape = regexp.MustCompile(`\\\\|\\u([0-9a-fA-F]{4})|\\u\{([0-9a-fA-F]+)\}|\\p\{(?:Script|sc)=(\w+)\}`)

// goSyntax rewrites a JavaScript pattern for package regexp.
func goSyntax(source, flags string) string {
	source = unicodeEscape.ReplaceAllStringFunc(source, func(escape string) string {
		switch m := unicodeEscape.FindStringSubmatch(escape); {
		case m[3] != "":
			return `\p{` + m[3] + `}`
		case m[1]+m[2] != "":
			return `\x{` + m[1] + m[2] + `}`
		}
		return escape
	})
	for _, flag := range "ims" {
		if strings.ContainsRune(flags, flag) {
			source = fmt.Sprintf("(?%c)%s", flag, source)
		}
	}
	return source
}

// A compiler compiles one persona's patterns, and counts the keys that will never match.
type compiler struct {
	spent          int
	broken, costly refusedKeys
}

type refusedKeys struct {
	count   int
	example string
}

// compile returns nil for a pattern that Go cannot run, or that costs too much.
func (c *compiler) compile(key, source, flags string) *pattern {
	p, err := c.afford(goSyntax(source, flags))
	if errors.Is(err, errCostly) {
		c.costly = refusedKeys{c.costly.count + 1, key}
	} else if err != nil {
		c.broken = refusedKeys{c.broken.count + 1, key}
	}
	return p
}

func (c *compiler) afford(source string) (*pattern, error) {
	if c.spent >= maxPatternsCost {
		return nil, errCostly
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		c.spent += len(source)
		return nil, err
	}
	cost := costOf(tree)
	if c.spent += min(cost, maxPatternCost); cost > maxPatternCost { // parsing it has cost something too
		return nil, errCostly
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	return &pattern{compiled, cost}, nil
}

// costOf works out a pattern's cost without spelling out its repeats. It stops counting just past the limit.
func costOf(re *syntax.Regexp) int {
	cost := 1
	switch re.Op {
	case syntax.OpLiteral:
		cost = len(re.Rune)
	case syntax.OpCharClass:
		cost += len(re.Rune) / 64 // one instruction, with a table
	default:
	}
	for _, sub := range re.Sub {
		cost += costOf(sub)
	}
	if re.Op == syntax.OpRepeat {
		cost *= max(re.Min, re.Max, 1)
	}
	return min(cost, maxPatternCost+1)
}
