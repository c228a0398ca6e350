package jsonfile

import (
	"bytes"
	"fmt"
)

// MaxItems is the limit on the items of one list or object, for [Count].
const MaxItems = 100_000

// Count refuses a text that would take far more memory decoded than it does as bytes: one with more than
// most values, too long a list, or too deep a nesting. Call it before a decoder. It allocates next to nothing,
// stops at the first excess, and passes over comments. Whether the text is JSON is for the decoder to say.
func Count(text []byte, most int) error {
	var open []int // the commas so far in each list or object that is open
	for i, values := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			i += commentLength(text[i:]) - 1
		case '[', '{':
			if open, values = append(open, 0), values+1; len(open) > maxDepth {
				return fmt.Errorf("it is nested more than %d deep", maxDepth)
			}
		case ']', '}':
			open = open[:max(len(open)-1, 0)]
		case ',':
			if values++; len(open) > 0 {
				if open[len(open)-1]++; open[len(open)-1] >= MaxItems {
					return fmt.Errorf("it has a list of more than %d items", MaxItems)
				}
			}
		}
		if values > most {
			return fmt.Errorf("it has more than %d values", most)
		}
	}
	return nil
}

// commentLength returns the length of the comment that starts text, or 1 if none does.
func commentLength(text []byte) int {
	end := "\n"
	if bytes.HasPrefix(text, []byte("/*")) {
		end = "*/"
	} else if !bytes.HasPrefix(text, []byte("//")) {
		return 1
	}
	if n := bytes.Index(text[2:], []byte(end)); n >= 0 {
		return 2 + n + len(end)
	}
	return len(text)
}
