// Package secret spots passwords, keys, ID numbers and card numbers in text.
// It is a heuristic: it knows common shapes and wordings in Chinese and English, and misses others.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/companion-go/companion/internal/script"
)

// Masked stands in for each secret.
const Masked = "[***]"

var (
	keys = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)` +
		`|\b(?:[spr]k[-_][A-Za-z0-9_-]{16,}|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|hf_[A-Za-z0-9]{20,}|xox[abprs]-[\w-]{10,}` +
		`|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)
	// Groups: the word that joins name and value, if any, and the value.
	named = regexp.MustCompile(`(?i)(?:\b(?:pass(?:word|wd|code|phrase)|pwd|pin(?: code| number)?|cv[vc]|api[ _-]?key|(?:secret|access)[ _-]?(?:key|token)` +
		`|(?:passport|id|social security|card) (?:number|no\.?))\b(?: (?:for|to|of|on)(?: [a-z.'-]+){1,3}? (?:is|was)\b)?` +
		`|密码|口令|密钥|验证码|(?:身份证|护照|卡)号码?)` +
		`\s*(is now\b|is\b:?|was\b|[:=：]|\p{Han}{0,4}?(?:[改设换][成为]|是|为)了?[:：]?)?\s*["'“「]?([!#-&(-+\--~]{3,})`)
	numbers = regexp.MustCompile(`\b(?:\d{17}[\dXx]|\d{3}-\d{2}-\d{4}|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{5}|\d{15,19})\b`)
	chinaID = regexp.MustCompile(`^[1-9]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx]$`)

	// Most text has none of these, and is spared the patterns.
	keyHints  = []string{"k-", "k_", "private key", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "hf_", "xox", "akia", "aiza", "eyj"}
	nameHints = []string{"passw", "passc", "passp", "pwd", "pin ", "pin:", "pin=", "pin是", "cvv", "cvc", "key", "token", " number", "id no", "card no",
		"密码", "口令", "密钥", "证码", "证号", "照号", "卡号"}
)

// Has reports whether text seems to hold a secret.
func Has(text string) bool { return len(Find(text)) > 0 }

// Mask replaces each secret in text by [Masked].
func Mask(text string) string {
	spans := Find(text)
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	end := 0
	for _, s := range spans {
		if s[0] >= end {
			b.WriteString(text[end:s[0]])
			b.WriteString(Masked)
		}
		end = max(end, s[1])
	}
	return b.String() + text[end:]
}

// Find returns the byte ranges of the secrets in text, ordered by start. They may overlap.
func Find(text string) [][2]int {
	var spans [][2]int
	text, offset := script.Fold(text)
	lower := strings.ToLower(text)
	has := func(hint string) bool { return strings.Contains(lower, hint) }
	if slices.ContainsFunc(keyHints, has) {
		for _, m := range keys.FindAllStringIndex(text, -1) {
			spans = append(spans, [2]int(m))
		}
	}
	if slices.ContainsFunc(nameHints, has) {
		for _, m := range named.FindAllStringSubmatchIndex(text, -1) {
			value := strings.TrimRight(text[m[4]:m[5]], ".;?")
			if joint := text[max(m[2], 0):max(m[3], 0)]; isValue(joint, value) {
				spans = append(spans, [2]int{m[4], m[4] + len(value)})
			}
		}
	}
	if len(digits(text)) >= 9 {
		for _, m := range numbers.FindAllStringIndex(text, -1) {
			if s := text[m[0]:m[1]]; len(digits(s)) == 9 || chinaID.MatchString(s) || luhn(digits(s)) {
				spans = append(spans, [2]int(m))
			}
		}
	}
	for i, s := range spans {
		spans[i] = [2]int{offset(s[0]), offset(s[1])}
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	return spans
}

// isValue tells "my password is hunter2" from "my password is wrong".
func isValue(joint, value string) bool {
	switch {
	case len(value) < 3 || strings.HasPrefix(value, Masked):
		return false
	case strings.ContainsFunc(value, unicode.IsDigit):
		return true
	case joint == "":
		return false
	case strings.HasPrefix(strings.ToLower(joint), "is") || strings.EqualFold(joint, "was"):
		return strings.ContainsAny(value[:len(value)-1], "!@#$%^&*_") || strings.ContainsFunc(value[1:], unicode.IsUpper)
	}
	return true
}

func digits(text string) []byte {
	var ds []byte
	for i := range len(text) {
		if c := text[i]; '0' <= c && c <= '9' {
			ds = append(ds, c-'0')
		}
	}
	return ds
}

// luhn reports whether ds ends in the check digit that payment cards use.
func luhn(ds []byte) bool {
	sum := 0
	for i, d := range ds {
		if (len(ds)-i)%2 == 0 {
			d = d*2%10 + d/5
		}
		sum += int(d)
	}
	return sum%10 == 0
}
