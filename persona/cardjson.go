package persona

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/jsonfile"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
)

// extensionName is the key in a file's extensions for the fields that the specifications lack.
const extensionName = "companion"

type extension struct {
	Card
	// Placeholder says that the picture of a PNG file is not the avatar.
	Placeholder bool `json:"placeholder,omitempty"`
}

type textField struct {
	name  string
	value *string
}

// specTexts pairs the text fields of the specifications with c's. The first six are those of V1.
func specTexts(c *Card) []textField {
	return []textField{
		{"name", &c.Name}, {"description", &c.Background}, {"personality", &c.Personality}, {"scenario", &c.Scenario},
		{"first_mes", &c.Greeting}, {"mes_example", &c.Examples},
		{"system_prompt", &c.System}, {"post_history_instructions", &c.PostHistory}, {"nickname", &c.Nickname},
		{"creator", &c.Creator}, {"creator_notes", &c.CreatorNotes}, {"character_version", &c.CardVersion},
	}
}

const v1Fields = 6

// readJSON reads any of the JSON formats. Picture is the avatar that the file came in, if any.
func readJSON(data []byte, picture string, files map[string][]byte) (*File, error) {
	data, err := plain.Decode(data)
	if err != nil || !utf8.Valid(data) {
		return nil, invalid("the text is not UTF-8; save the file as UTF-8")
	}
	if data = bytes.TrimSpace(data); !bytes.HasPrefix(data, []byte("{")) {
		return nil, invalid("not a character card or world book: expected a JSON object, PNG or CHARX, but it starts with %.3q", data)
	}
	if err := jsonfile.Count(data, maxValues); err != nil {
		return nil, invalid("%v", err)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, invalid("broken JSON in line %d: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
		}
		return nil, invalid("broken JSON: %v", err)
	}
	top, file := &object{fields: fields, err: &err}, new(File)
	spec := strings.ToLower(top.text("spec"))
	if version, _ := strconv.ParseFloat(top.text("spec_version"), 64); version > 3 {
		file.warn("the card follows version %v of the specification; what is newer than 3.0 is kept but not used", version)
	}
	switch {
	case spec == "lorebook_v3":
		file.Book = new(readBook(top.object("data")))
	case top.has("data") || strings.HasPrefix(spec, "chara_card"):
		file.Card = readCard(top, top.object("data"), picture, files)
	case top.has("entries"):
		file.Book = new(readBook(top))
	case slices.ContainsFunc([]string{"description", "first_mes", "mes_example"}, top.has):
		file.Card = readCard(newObject(nil, "", &err), top, picture, files)
	case !top.has("name"):
		return nil, invalid("not a character card or world book: it has no name and no entries")
	default:
		file.Card = readOwnForm(top, picture)
	}
	return file, err
}

// readOwnForm reads a [Card] as encoding/json writes it.
func readOwnForm(o *object, picture string) *Card {
	card := &Card{Avatar: picture}
	if err := json.Unmarshal(o.rest(), card); err != nil {
		*o.err = invalid("%v", err)
	}
	for field := range reflect.TypeFor[Card]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		o.take(name)
	}
	if len(o.fields) > 0 {
		*o.err = invalid("unknown field %.40q, in a file that is no Character Card", sortedKeys(o.fields)[0])
	}
	return card
}

func readCard(top, data *object, picture string, files map[string][]byte) *Card {
	extensions := data.object("extensions")
	var own extension
	if value := extensions.take(extensionName); value != nil {
		if err := json.Unmarshal(value, &own); err != nil {
			*data.err = invalid("extensions.%s: %v", extensionName, err)
		}
	}
	c := &own.Card
	for i, field := range specTexts(c) {
		from := data
		if i < v1Fields && !data.has(field.name) {
			from = top
		}
		*field.value = from.text(field.name)
		if data.take(field.name); i < v1Fields {
			top.take(field.name)
		}
	}
	c.Name = strings.TrimSpace(c.Name)
	c.Tags, c.AlternateGreetings = data.texts("tags", ","), data.texts("alternate_greetings", "")
	if greetings := data.texts("group_only_greetings", ""); len(greetings) > 0 {
		data.set("group_only_greetings", greetings)
	}
	if data.has("character_book") {
		c.Books = append([]Book{readBook(data.object("character_book"))}, c.Books...)
	}
	data.take("character_book")
	c.Note = readNote(extensions)
	splitDescription(c)
	if icon := takeIcon(data, files); icon != "" {
		c.Avatar = icon
	} else if picture != "" && !own.Placeholder {
		c.Avatar = picture
	}
	data.keep("extensions", extensions)
	top.keep("data", data)
	c.Unknown, c.Files = top.rest(), nil
	if len(files) > 0 {
		c.Files = files
	}
	return c
}

func readNote(extensions *object) *Note {
	o := extensions.object("depth_prompt")
	note := &Note{Text: o.text("prompt"), Depth: valueOr(o.number("depth"), 4)}
	note.Role = map[string]Role{"user": User, "1": User, "assistant": Assistant, "2": Assistant}[strings.ToLower(o.text("role"))]
	extensions.keep("depth_prompt", o)
	if note.Text == "" {
		return nil
	}
	return note
}

// traits renders the character fields that the specifications lack. Export adds
// them to the description, so that other programs play the whole character.
func traits(c *Card, l lang.Lang) string {
	var text strings.Builder
	for _, field := range [][2]string{
		{l.Pick("Interests: ", "兴趣："), c.Interests}, {l.Pick("Values: ", "看重的事："), c.Values},
		{l.Pick("Relationship to the user: ", "和用户的关系："), c.Relationship},
		{l.Pick("Conduct: ", "行为准则："), c.Conduct}, {l.Pick("Speaking style: ", "说话方式："), c.Style},
	} {
		if field[1] != "" {
			text.WriteString("\n" + field[0] + field[1])
		}
	}
	return text.String()
}

// splitDescription takes the traits out of the description again. If another
// program has edited them there, that edit is the newer one and stands alone.
func splitDescription(c *Card) {
	for _, l := range []lang.Lang{lang.English, lang.Chinese} {
		if background, ok := strings.CutSuffix(c.Background, traits(c, l)); ok {
			c.Background = background
			return
		}
	}
	c.Interests, c.Values, c.Relationship, c.Conduct, c.Style = "", "", "", "", ""
}

// writeCard writes a V2 or V3 card. The extension's Avatar is written as it is, and icon, if any, as the main asset.
func writeCard(own extension, version int, icon *asset) *object {
	c := &own.Card
	top := newObject(c.Unknown, "", new(error))
	data := top.object("data")
	extensions := data.object("extensions")
	c.Background += traits(c, c.language())
	for i, field := range specTexts(c) {
		if field.name != "nickname" || *field.value != "" {
			data.set(field.name, *field.value)
		}
		if i < v1Fields {
			top.set(field.name, *field.value)
		}
		*field.value = ""
	}
	data.set("tags", lists.NotNil(c.Tags))
	data.set("alternate_greetings", lists.NotNil(c.AlternateGreetings))
	if len(c.Books) > 0 {
		data.set("character_book", writeBook(&c.Books[0]).fields)
		c.Books = c.Books[1:]
	}
	if c.Note != nil {
		note := extensions.object("depth_prompt")
		note.set("prompt", c.Note.Text)
		note.set("depth", c.Note.Depth)
		note.set("role", cmp.Or(c.Note.Role, System))
		extensions.keep("depth_prompt", note)
	}
	c.Tags, c.AlternateGreetings, c.Note, c.Unknown, c.Files = nil, nil, nil, nil, nil
	rest := newObject(encode(own), "", new(error))
	rest.take("name")
	extensions.keep(extensionName, rest)
	data.set("extensions", extensions.fields)
	if version >= 3 {
		data.setDefault("group_only_greetings", []string{})
		putIcon(data, icon)
	}
	top.set("spec", "chara_card_v"+strconv.Itoa(version))
	top.set("spec_version", strconv.Itoa(version)+".0")
	top.set("data", data.fields)
	return top
}
