package persona

import (
	"regexp"
	"slices"
	"strings"
)

// unsupportedFields are the fields of other programs that change a prompt there and not here.
var unsupportedFields = map[string]string{
	"regex_scripts":        "regex scripts",
	"tavern_helper":        "scripts",
	"TavernHelper_scripts": "scripts",
	"risuai":               "RisuAI modules and scripts",
	"group_only_greetings": "group-only greetings",
	"vectorized":           "matching by embedding",
	"automationId":         "automations",
	"automation_id":        "automations",
	"characterFilter":      "character filters",
	"triggers":             "generation-type triggers",
	"outletName":           "named outlets",
	"outlet_name":          "named outlets",
	"useGroupScoring":      "group scoring",
	"use_group_scoring":    "group scoring",
	"ignoreBudget":         "ignoring the budget",
	"ignore_budget":        "ignoring the budget",
	"position":             "places other than the seven usual ones",
}

var (
	macroName  = regexp.MustCompile(`\{\{\s*([A-Za-z_]\w{0,40})`)
	emptyValue = regexp.MustCompile(`^(null|false|""|\[\]|\{\}|\{"isExclude":false,"names":\[\],"tags":\[\]\})$`)
)

// findings collects what a file uses that is unsupported.
type findings struct {
	features, macros, decorators map[string]bool
	expander                     *expander
}

func (f *File) listUnsupported() {
	card := f.Card
	if card == nil {
		card = &Card{Books: []Book{*f.Book}}
	}
	r := NewRenderer(card)
	found := findings{map[string]bool{}, map[string]bool{}, map[string]bool{}, &expander{r: r, stable: true}}
	data := newObject(card.Unknown, "", new(error)).object("data")
	found.inFields(data)
	for _, field := range specTexts(card) {
		if field.name != "creator_notes" {
			found.inText(*field.value)
		}
	}
	deep := card.Note != nil
	for _, book := range card.Books {
		deep = f.checkBook(book, found) || deep
	}
	if world := data.object("extensions").text("world"); world != "" && len(card.Books) == 0 {
		f.warn("the card refers to the world book %.80q, which is not in the file; import it too", world)
	}
	if deep {
		f.warn("text that is meant for a depth in the history is sent with the newest message instead")
	}
	if keys := r.lore.patterns.broken; keys.count > 0 {
		f.warn("%d regular expression keys never match, such as %.80q: they are invalid, or use lookaround or backreferences", keys.count, keys.example)
	}
	if keys := r.lore.patterns.costly; keys.count > 0 {
		f.warn("%d regular expression keys never match, such as %.80q: with their repeats spelt out they are too long", keys.count, keys.example)
	}
	if r.lore.dropped > 0 {
		f.warn("%d constant world book entries do not fit the token budget and are left out; raise the book's token_budget", r.lore.dropped)
	}
	if n := r.lore.starved(); n > 0 {
		f.warn("%d world book entries can never be used, since the token budget has no room left for them; "+
			"raise the book's token_budget", n)
	}
	_, assets := assetsOf(data)
	if slices.ContainsFunc(assets, func(a asset) bool { return strings.HasPrefix(a.URI, "http") }) {
		f.warn("assets on the web are not fetched")
	}
	f.warnOf("kept for export but not used", found.features)
	f.warnOf("unknown macros stay as typed", found.macros)
	f.warnOf("unknown decorators are ignored", found.decorators)
}

// checkBook reports whether any entry stands at a depth.
func (f *File) checkBook(book Book, found findings) (deep bool) {
	waiting := 0
	for _, e := range book.Entries {
		e, decorators := decorate(e)
		if e.Disabled {
			continue
		}
		for _, name := range decorators {
			found.decorators["@@"+name] = true
		}
		found.inFields(newObject(e.Unknown, "", new(error)))
		found.inText(e.Content)
		deep = deep || e.Place == AtDepth
		if e.OnlyRecursion && !book.Recursive {
			waiting++
		}
	}
	if waiting > 0 {
		f.warn("%d entries wait for recursion, which this book has off; set recursive_scanning to true", waiting)
	}
	return deep
}

func (found findings) inFields(o *object) {
	extensions := newObject(o.fields["extensions"], "", new(error))
	for name, feature := range unsupportedFields {
		for _, value := range [][]byte{o.fields[name], extensions.fields[name]} {
			if value != nil && !emptyValue.Match(value) {
				found.features[feature] = true
			}
		}
	}
}

func (found findings) inText(text string) {
	for _, m := range macroName.FindAllStringSubmatch(found.expander.expand(text), -1) {
		found.macros["{{"+m[1]+"}}"] = true
	}
}

func (f *File) warnOf(what string, names map[string]bool) {
	const most = 12
	list := sortedKeys(names)
	if len(list) > most {
		list = append(list[:most], "and more")
	}
	if len(list) > 0 {
		f.warn("%s: %s", what, strings.Join(list, ", "))
	}
}
