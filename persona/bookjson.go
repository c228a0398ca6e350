package persona

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/internal/lists"
)

// SillyTavern numbers places, roles and logics; the index here is its number.
var (
	numberedPlaces = []Place{BeforeCharacter, AfterCharacter, NoteTop, NoteBottom, AtDepth, BeforeExamples, AfterExamples}
	numberedRoles  = []Role{"", User, Assistant}
	numberedLogics = []Logic{"", NotAllKeys, NoKey, AllKeys}
)

func numbered[T any](values []T, n *int, fallback T) T {
	if n == nil || *n < 0 || *n >= len(values) {
		return fallback
	}
	return values[*n]
}

// A renaming pairs a field's name in World Info with its name in a card.
type renaming struct{ world, card string }

var (
	entryRenamings     = []renaming{{"uid", "id"}, {"key", "keys"}, {"keysecondary", "secondary_keys"}, {"order", "insertion_order"}}
	extensionRenamings = []renaming{
		{"position", "position"}, {"depth", "depth"}, {"role", "role"}, {"selectiveLogic", "selectiveLogic"},
		{"probability", "probability"}, {"useProbability", "useProbability"},
		{"scanDepth", "scan_depth"}, {"caseSensitive", "case_sensitive"}, {"matchWholeWords", "match_whole_words"},
		{"excludeRecursion", "exclude_recursion"}, {"preventRecursion", "prevent_recursion"}, {"delayUntilRecursion", "delay_until_recursion"},
		{"group", "group"}, {"groupWeight", "group_weight"}, {"groupOverride", "group_override"},
		{"sticky", "sticky"}, {"cooldown", "cooldown"}, {"delay", "delay"},
	}
)

func move(from *object, oldName string, to *object, newName string) {
	if null, value := from.isNull(oldName), from.take(oldName); value != nil || null && !to.has(newName) {
		to.set(newName, value)
	}
}

// readBook reads a lorebook in card form, or SillyTavern's World Info. What a file leaves open is
// as SillyTavern ships it: whole words and recursion are on.
func readBook(o *object) Book {
	book := Book{
		Name: o.text("name"), Description: o.text("description"), ScanDepth: o.number("scan_depth"),
		TokenBudget: max(valueOr(o.number("token_budget"), 0), 0), Recursive: o.flag("recursive_scanning", true),
	}
	for i, item := range entryList(o) {
		entry := newObject(item, fmt.Sprintf("%s.entries[%d]", o.path, i), o.err)
		if !entry.has("keys") && (entry.has("key") || entry.has("uid")) {
			fromWorldInfo(entry)
		}
		book.Entries = append(book.Entries, readEntry(entry))
	}
	o.keep("extensions", o.object("extensions"))
	book.Unknown = o.rest()
	return book
}

// entryList returns the entries, which World Info keeps in an object keyed by number.
func entryList(o *object) []json.RawMessage {
	var items []json.RawMessage
	if value := o.take("entries"); value != nil && json.Unmarshal(value, &items) != nil {
		byID := newObject(value, o.path+".entries", o.err).fields
		ids := sortedKeys(byID)
		slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		for _, id := range ids {
			items = append(items, byID[id])
		}
	}
	if err := atMost("entries in a world book", len(items), maxEntries); err != nil {
		*o.err = err
		return nil
	}
	return items
}

func fromWorldInfo(o *object) {
	extensions := o.object("extensions")
	for _, r := range entryRenamings {
		move(o, r.world, o, r.card)
	}
	for _, r := range extensionRenamings {
		move(o, r.world, extensions, r.card)
	}
	o.set("enabled", !o.flag("disable", false))
	extensions.setDefault("position", 0)
	o.keep("extensions", extensions)
}

func readEntry(o *object) Entry {
	x := o.object("extensions")
	openWords, openCase := !x.has("match_whole_words"), x.isNull("case_sensitive")
	e := Entry{
		Name: o.text("comment"), Content: o.text("content"), Keys: o.texts("keys", ","),
		Constant: o.flag("constant", false), Disabled: !o.flag("enabled", true),
		CaseSensitive: x.flag("case_sensitive", o.flag("case_sensitive", false)),
		WholeWords:    x.flag("match_whole_words", true), ScanDepth: x.number("scan_depth"),
		Order: valueOr(o.number("insertion_order"), 100), Priority: o.number("priority"),
		Depth: valueOr(x.number("depth"), 4), Role: numbered(numberedRoles, x.number("role"), ""),
		Logic:            numbered(numberedLogics, x.number("selectiveLogic"), ""),
		ExcludeRecursion: x.flag("exclude_recursion", false), PreventRecursion: x.flag("prevent_recursion", false),
		OnlyRecursion: x.flag("delay_until_recursion", false),
		Group:         x.text("group"), GroupWeight: valueOr(x.number("group_weight"), 100), GroupOverride: x.flag("group_override", false),
		Sticky: valueOr(x.number("sticky"), 0), Cooldown: valueOr(x.number("cooldown"), 0), Delay: valueOr(x.number("delay"), 0),
	}
	// A null means "as the program is set", and is kept for export.
	if openWords {
		x.set("match_whole_words", nil)
	}
	if openCase && !e.CaseSensitive {
		x.set("case_sensitive", nil)
	}
	if e.Name == "" {
		e.Name = o.text("name")
	}
	if e.GroupWeight == 100 {
		e.GroupWeight = 0
	}
	// Secondary keys that are switched off stay among the unknown fields.
	if secondary, on := o.texts("secondary_keys", ","), o.flag("selective", true); on {
		e.SecondaryKeys = secondary
	} else if len(secondary) > 0 {
		o.set("secondary_keys", secondary)
	}
	if chance, on := valueOr(x.number("probability"), 100), x.flag("useProbability", true); on && chance < 100 {
		e.Probability = new(max(chance, 0))
	}
	e.Place = AfterCharacter
	if position := o.text("position"); strings.EqualFold(position, string(BeforeCharacter)) || position == "0" {
		e.Place = BeforeCharacter
	}
	if n := x.number("position"); n != nil {
		if e.Place = numbered(numberedPlaces, n, ""); e.Place == "" {
			x.set("position", *n)
		}
	}
	o.take("use_regex") // SillyTavern sets it on every entry; only a key's own form makes it a pattern
	o.keep("extensions", x)
	e.Unknown = o.rest()
	return e
}

// writeBook writes the card form. Validate has checked that the Unknown fields are objects.
func writeBook(b *Book) *object {
	o := bookHeader(b)
	o.set("entries", lists.Map(b.Entries, func(e Entry) any { return writeEntry(&e).fields }))
	return o
}

func bookHeader(b *Book) *object {
	o := newObject(b.Unknown, "", new(error))
	o.set("name", b.Name)
	o.set("description", b.Description)
	o.set("recursive_scanning", b.Recursive)
	if b.ScanDepth != nil {
		o.set("scan_depth", b.ScanDepth)
	}
	if b.TokenBudget > 0 {
		o.set("token_budget", b.TokenBudget)
	}
	o.setDefault("extensions", struct{}{})
	return o
}

func writeEntry(e *Entry) *object {
	o := newObject(e.Unknown, "", new(error))
	x := o.object("extensions")
	for name, value := range map[string]any{
		"depth": e.Depth, "role": max(slices.Index(numberedRoles, e.Role), 0), "selectiveLogic": max(slices.Index(numberedLogics, e.Logic), 0),
		"probability": valueOr(e.Probability, 100), "useProbability": true, "scan_depth": e.ScanDepth,
		"exclude_recursion": e.ExcludeRecursion, "prevent_recursion": e.PreventRecursion, "delay_until_recursion": e.OnlyRecursion,
		"group": e.Group, "group_weight": cmp.Or(e.GroupWeight, 100), "group_override": e.GroupOverride,
		"sticky": e.Sticky, "cooldown": e.Cooldown, "delay": e.Delay,
	} {
		x.set(name, value)
	}
	if !e.WholeWords || !x.isNull("match_whole_words") {
		x.set("match_whole_words", e.WholeWords)
	}
	if e.CaseSensitive || !x.isNull("case_sensitive") {
		x.set("case_sensitive", e.CaseSensitive)
	}
	if e.Place != "" || !x.has("position") {
		x.set("position", slices.Index(numberedPlaces, cmp.Or(e.Place, AfterCharacter)))
	}
	position := AfterCharacter
	if e.Place == BeforeCharacter {
		position = BeforeCharacter
	}
	for name, value := range map[string]any{
		"comment": e.Name, "content": e.Content, "keys": lists.NotNil(e.Keys), "constant": e.Constant, "enabled": !e.Disabled,
		"case_sensitive": e.CaseSensitive, "insertion_order": e.Order, "position": position,
		"selective": len(e.SecondaryKeys) > 0, "extensions": x.fields,
		"use_regex": slices.ContainsFunc(e.Keys, func(key string) bool { _, _, ok := splitPattern(key); return ok }),
	} {
		o.set(name, value)
	}
	if len(e.SecondaryKeys) > 0 || !o.has("secondary_keys") {
		o.set("secondary_keys", lists.NotNil(e.SecondaryKeys))
	}
	if e.Priority != nil {
		o.set("priority", e.Priority)
	}
	return o
}

func writeWorldInfo(b *Book) *object {
	entries := make([]*object, len(b.Entries))
	ids := make([]int, len(b.Entries))
	ascending := true
	for i := range b.Entries {
		o := writeEntry(&b.Entries[i])
		x := o.object("extensions")
		o.take("use_regex")
		o.take("case_sensitive")
		for _, r := range entryRenamings {
			move(o, r.card, o, r.world)
		}
		for _, r := range extensionRenamings {
			move(x, r.card, o, r.world)
		}
		o.set("disable", !o.flag("enabled", true))
		o.keep("extensions", x)
		entries[i], ids[i] = o, valueOr(o.number("uid"), -1)
		ascending = ascending && ids[i] >= 0 && (i == 0 || ids[i] > ids[i-1])
	}
	// The IDs are the keys and give the order, so they are kept only if they can do both.
	byID := map[string]map[string]json.RawMessage{}
	for i, o := range entries {
		if !ascending {
			ids[i] = i
		}
		o.set("uid", ids[i])
		byID[strconv.Itoa(ids[i])] = o.fields
	}
	o := bookHeader(b)
	o.set("entries", byID)
	return o
}
