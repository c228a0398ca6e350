package tokens_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/tokens"
)

func TestCountTreatsChineseAndEnglishFairly(t *testing.T) {
	is := is.New(t)
	is.Equal(tokens.Count(strings.Repeat("猫", 40)), 40)
	is.Equal(tokens.Count(strings.Repeat("cat ", 40)), 40)
	is.Equal(tokens.Count(""), 0)
}

func TestHeadAndTailCutBetweenCharacters(t *testing.T) {
	is := is.New(t)
	is.Equal(tokens.Head("我养了一只猫", 2), "我养")
	is.Equal(tokens.Tail("我养了一只猫", 2), "只猫")
	is.Equal(tokens.Head("short", 10), "short")
	is.Equal(tokens.Tail("short", 0), "")
}
