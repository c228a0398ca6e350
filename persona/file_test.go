package persona_test

import (
	"archive/zip"
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
	"golang.org/x/text/encoding/unicode"

	"github.com/companion-go/companion/persona"
)

var formats = []persona.Format{persona.V2, persona.V3, persona.PNG, persona.CHARX}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string { return string(must(os.ReadFile("testdata/" + name))) }

func read(t *testing.T, data string) *persona.File {
	t.Helper()
	file, err := persona.Read(strings.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func asJSON(value any) string { return string(must(json.Marshal(value))) }

// picture returns a PNG file with pairs of a keyword and a card after its image data.
func picture(pairs ...string) string {
	var chunks []string
	for pair := range slices.Chunk(pairs, 2) {
		chunks = append(chunks, "tEXt"+pair[0]+"\x00"+base64.StdEncoding.EncodeToString([]byte(pair[1])))
	}
	return pictureWith(chunks...)
}

func deflated(text string) string {
	var buf bytes.Buffer
	w := zlib.NewWriter(&buf)
	must(w.Write([]byte(text)))
	_ = w.Close()
	return buf.String()
}

// pictureWith returns a PNG file with more chunks, each given as its type and data.
func pictureWith(chunks ...string) string {
	var buf bytes.Buffer
	_ = png.Encode(&buf, image.NewGray(image.Rect(0, 0, 2, 3)))
	file, end := slices.Clone(buf.Bytes()[:buf.Len()-12]), buf.Bytes()[buf.Len()-12:]
	for _, text := range chunks {
		chunk := []byte(text)
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(chunk)-4)), chunk...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(chunk))
	}
	return string(append(file, end...))
}

// archive returns a zip file of pairs of a path and its content.
func archive(pairs ...string) string {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for pair := range slices.Chunk(pairs, 2) {
		must(io.WriteString(must(w.Create(pair[0])), pair[1]))
	}
	_ = w.Close()
	return buf.String()
}

func dataURL(kind, data string) string {
	return "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString([]byte(data))
}

func TestReadCard(t *testing.T) {
	is := is.New(t)
	card := read(t, sample("card-v2.json")).Card
	is.Equal(card.Name, "阿岚") // data wins over the top level
	is.Equal(card.Tags, []string{"海", "slice of life"})
	r, env := persona.NewRenderer(card), persona.Env{User: "小林"}
	is.Equal(r.Greeting(env), "进来吧，小林。")
	is.True(strings.Contains(r.Stable(env, "").System, "情境：小林来借宿。\n\n雾港终年有雾。")) // use_regex leaves constants on
	const note = "[给你的提示，不是用户说的]\n"
	is.Equal(r.Turn(env, chat("坐渡船去灯塔")).Wrap("U"),
		"[你知道的背景]\n灯塔有九十九级台阶。\n\n"+note+"外面在下雨。\n\nU\n\n渡船一天两班。\n\n"+note+"不要替小林说话。")
}

func TestReadWorldInfo(t *testing.T) {
	is := is.New(t)
	book := must(persona.Load("testdata/world-info.json")).Book
	is.Equal(book.Name, "world-info")
	is.Equal(asJSON(book.Entries[0]), asJSON(persona.Entry{
		Name: "Lighthouse", Content: "It has ninety-nine steps.", Keys: []string{"灯塔", "/light ?house/i"}, SecondaryKeys: []string{"ruin"},
		Logic: persona.NoKey, WholeWords: true, ScanDepth: new(6), Order: 5, Place: persona.AtDepth, Depth: 2, Role: persona.Assistant,
		PreventRecursion: true, Sticky: 3, Unknown: json.RawMessage(`{"displayIndex":7,"extensions":{"case_sensitive":null},"id":2,"vectorized":false}`),
	}))
	is.Equal(book.Entries[2].Order, 100) // the default of an old file; and 10 comes after 3
	is.Equal(fired(*book, 0, "the ferry"), "ferry")

	exported := string(must(book.Export()))
	is.True(strings.Contains(exported, `"10": {`) && strings.Contains(exported, `"keysecondary"`))
	is.Equal(asJSON(read(t, exported).Book), asJSON(book))
}

func TestWorldInfoHasSillyTavernsDefaults(t *testing.T) {
	is := is.New(t)
	book := read(t, `{"entries":{
		"0":{"key":["love","爱"],"content":"the harbour","matchWholeWords":null},
		"1":{"key":["harbour"],"content":"x"},
		"2":{"key":["cat"],"content":"x","matchWholeWords":false}}}`).Book
	is.Equal(fired(*book, 0, "my gloves and cats"), "cat")
	is.Equal(fired(*book, 0, "我爱你"), "love harbour") // one entry triggers the next
	exported := string(must(book.Export()))
	is.Equal(strings.Count(exported, `"matchWholeWords": null`), 2)
	is.Equal(strings.Count(exported, `"matchWholeWords": false`), 1)
}

func TestAPackedCardHasALimit(t *testing.T) {
	bomb := pictureWith("zTXtchara\x00\x00" + deflated(strings.Repeat("A", persona.MaxFileSize+1)))
	_, err := persona.Read(strings.NewReader(bomb))
	is.New(t).True(err != nil && strings.Contains(err.Error(), "limit"))
}

func TestFormsOfOneCard(t *testing.T) {
	const v1 = `{"name":"阿岚","description":"守灯塔","tags":["a","b"],"character_version":"2"}`
	const v2 = `{"spec":"chara_card_v2","data":` + v1 + `}`
	want, encoded := asJSON(read(t, v2).Card), base64.StdEncoding.EncodeToString([]byte(v2))
	for name, data := range map[string]string{
		"V1":            v1,
		"BOM and CRLF":  "\ufeff\r\n" + strings.ReplaceAll(v2, ",", ",\r\n"),
		"UTF-16":        must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(v2)),
		"loose types":   `{"Name":" 阿岚","DESCRIPTION":"守灯塔","tags":"a, b","character_version":2,"scenario":null,"extensions":[],"character_book":null}`,
		"own form":      want,
		"PNG":           picture("Chara", v2),
		"ccv3 wins":     picture("ccv3", v2, "chara", `{"name":"old"}`),
		"zTXt":          pictureWith("zTXtchara\x00\x00" + deflated(encoded)),
		"iTXt":          pictureWith("iTXtchara\x00\x00\x00zh\x00角色\x00" + encoded),
		"packed iTXt":   pictureWith("iTXtccv3\x00\x01\x00\x00\x00" + deflated(v2)),
		"CHARX":         archive("card.json", v2),
		"after a JPEG":  "\xff\xd8\xff\xe0 some picture" + archive("card.json", v2),
		"bare V3 label": `{"spec":"chara_card_v3","spec_version":"3.0","name":"阿岚","data":{"description":"守灯塔","tags":["a","b"],"character_version":"2"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			is, card := is.New(t), read(t, data).Card
			if strings.HasPrefix(data, "\x89PNG") {
				is.Equal(card.Avatar, dataURL("png", picture())) // the picture, without the card in it
				card.Avatar = ""
			}
			is.Equal(asJSON(card), want)
		})
	}
}

func TestRoundTrip(t *testing.T) {
	var photo bytes.Buffer
	_ = jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 4, 4)), nil)
	full := persona.Default("zh")
	full.Model, full.Replyer = persona.ModelSettings{Temperature: new(0.0), Effort: "low"}, new(false)
	full.Injections = []persona.Injection{{Text: "<b>&", Keywords: []string{"猫"}}}
	full.Books = []persona.Book{*read(t, sample("world-info.json")).Book, {Name: "second", Entries: entries{{Content: "x"}}}}
	for name, card := range map[string]*persona.Card{
		"V2 file":    read(t, sample("card-v2.json")).Card,
		"PNG file":   read(t, picture("chara", sample("card-v2.json"))).Card,
		"own fields": full,
		"JPEG":       {Name: "J", Avatar: dataURL("jpeg", photo.String())},
	} {
		for _, format := range formats {
			t.Run(name+" as "+string(format), func(t *testing.T) {
				is, before := is.New(t), asJSON(card)
				data := must(card.Export(format))
				is.Equal(asJSON(read(t, string(data)).Card), before)
				is.Equal(asJSON(card), before) // export changes nothing
				if format == persona.PNG {
					must(png.Decode(bytes.NewReader(data)))
					is.Equal(bytes.Count(data, []byte("tEXtchara\x00")), 1)
					is.Equal(bytes.Count(data, []byte("tEXtccv3\x00")), 1)
				}
			})
		}
	}
}

func TestExportKeepsUnknownFieldsInPlace(t *testing.T) {
	is := is.New(t)
	var file struct {
		Spec    string
		Created string `json:"create_date"`
		Data    struct {
			Future     struct{ Big json.Number } `json:"future_field"`
			Extensions struct{ Talkativeness string }
			Greetings  []string `json:"group_only_greetings"`
			Book       struct {
				Extensions struct{ Shelf int }
				Entries    []struct {
					ID        int
					Selective bool
					Secondary []string `json:"secondary_keys"`
				}
			} `json:"character_book"`
		}
	}
	is.NoErr(json.Unmarshal(must(read(t, sample("card-v2.json")).Card.Export(persona.V3)), &file))
	is.Equal(asJSON(file), `{"Spec":"chara_card_v3","create_date":"2026-3-1 @09h 00m 00s 000ms","Data":{"future_field":{"Big":12345678901234567890},`+
		`"Extensions":{"Talkativeness":"0.5"},"group_only_greetings":[],"character_book":{"Extensions":{"Shelf":3},"Entries":[`+
		`{"ID":4,"Selective":false,"secondary_keys":[]},{"ID":9,"Selective":false,"secondary_keys":[]},{"ID":11,"Selective":false,"secondary_keys":["夜里"]}]}}}`)
}

func TestAnotherProgramsEditWins(t *testing.T) {
	is := is.New(t)
	exported := string(must((&persona.Card{Name: "Ada", Background: "Keeper.", Style: "dry"}).Export(persona.V2)))
	card := read(t, strings.ReplaceAll(exported, "style: dry", "style: warm")).Card
	is.Equal([]string{card.Background, card.Style}, []string{"Keeper.\nSpeaking style: warm", ""})
}

func TestCHARXAssets(t *testing.T) {
	is := is.New(t)
	const card = `{"spec":"chara_card_v3","data":{"name":"A","assets":[{"type":"icon","name":"main","uri":"embeded://assets/icon/a.png"},` +
		`{"type":"emotion","name":"joy","uri":"embeded://assets/joy.txt"}]}}`
	file := read(t, archive("assets/big", strings.Repeat("x", 9<<20), "card.json", card, `assets\icon\a.png`, picture(), "assets/joy.txt", "joy"))
	is.Equal(file.Card.Avatar, dataURL("png", picture()))
	is.Equal(file.Card.Files, map[string][]byte{"assets/joy.txt": []byte("joy")})
	is.Equal(file.Warnings, []string{"1 embedded files were dropped: only 8 MiB of them are kept"})
	is.Equal(asJSON(read(t, string(must(file.Card.Export(persona.CHARX)))).Card), asJSON(file.Card))
}

func TestImportListsWhatIsUnsupported(t *testing.T) {
	file := read(t, `{"spec":"chara_card_v3","spec_version":"3.1","data":{"name":"A","description":"{{char}} {{getvar::x}}",
		"assets":[{"type":"icon","name":"main","uri":"https://example.com/a.png"}],"extensions":{"regex_scripts":[{}]},
		"character_book":{"token_budget":1,"entries":[{"keys":["/(?<=a)b/"],"content":"@@odd 1\n@@depth 2\nx","extensions":{"vectorized":true,"position":7}},
		{"keys":[],"constant":true,"content":"far too long for it"}]}}}`)
	all := strings.Join(file.Warnings, "\n")
	for _, want := range []string{"3.1", "{{getvar}}", "not fetched", "regex scripts", "lookaround", "@@odd", "newest message", "embedding", "seven usual", "token_budget"} {
		if !strings.Contains(all, want) {
			t.Errorf("no mention of %q in:\n%s", want, all)
		}
	}
	is.New(t).Equal(read(t, `{"name":"A","description":"{{char}} and {{user}} at {{time}}"}`).Warnings, nil)
}

func TestBadFilesNameTheCause(t *testing.T) {
	for want, data := range map[string]string{
		"empty":                   " \n",
		"not a character card":    "[1]",
		"line 2":                  "{\n\"name\": }",
		"not UTF-8":               "{\"name\":\"\xb0\xa2\xe1\xb0\"}",
		"no name":                 `{"spec":"chara_card_v2","data":{}}`,
		`unknown field "scripts"`: `{"name":"pkg","scripts":{}}`,
		"data.description must":   `{"data":{"name":"A","description":{}}}`,
		"entries[0].insertion_or": `{"entries":[{"keys":[],"insertion_order":"soon"}]}`,
		"holds no character card": picture(),
		"PNG file is cut off":     picture("chara", "{}")[:70],
		"only PNG pictures":       "RIFF0000WEBPVP8 ",
		"no card.json":            archive("other.json", "{}"),
		"leads outside":           archive("card.json", "{}", "../evil", ""),
		"damaged or cut off":      archive("card.json", "{}")[:40],
		"unpacks to more":         archive("card.json", strings.Repeat(" ", persona.MaxFileSize+1)),
		"limit of 64 MiB":         strings.Repeat("x", persona.MaxFileSize+1),
		"limit of 50000":          `{"entries":[` + strings.Repeat("{},", 50_000) + `{}]}`,
	} {
		if _, err := persona.Read(strings.NewReader(data)); !errors.Is(err, persona.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mention of %q", err, want)
		}
	}
}

// survives checks that whatever can be imported can be rendered, exported and imported again.
func survives(t *testing.T, data string) {
	is := is.New(t)
	file, err := persona.Read(strings.NewReader(data))
	if err != nil {
		is.True(errors.Is(err, persona.ErrInvalid))
		return
	}
	if file.Book != nil {
		fired(*file.Book, 0, "灯塔", "ferry", "x")
		is.Equal(len(read(t, string(must(file.Book.Export()))).Book.Entries), len(file.Book.Entries))
		return
	}
	persona.NewRenderer(file.Card).Turn(persona.Env{}, chat("灯塔", "渡船", "x"))
	// The first export fills in what the file left to defaults; from then on nothing may change.
	once := read(t, string(must(file.Card.Export(persona.V3)))).Card
	is.Equal([]string{once.Name, once.Background, once.Greeting}, []string{strings.TrimSpace(file.Card.Name), file.Card.Background, file.Card.Greeting})
	is.Equal(asJSON(read(t, string(must(once.Export(persona.V3)))).Card), asJSON(once))
}

func FuzzReadJSON(f *testing.F) {
	f.Add(sample("card-v2.json"))
	f.Add(sample("world-info.json"))
	f.Add(asJSON(persona.Default("zh")))
	f.Fuzz(survives)
}

func FuzzReadPNG(f *testing.F) {
	f.Add(pictureWith("iTXtchara\x00\x00\x00\x00\x00{}", "zTXtccv3\x00\x00"+deflated(`{"name":"a"}`))[8:])
	f.Add(picture("chara", `{"name":"A","first_mes":"hi"}`, "ccv3", `{"data":{"name":"A"}}`)[8:])
	f.Fuzz(func(t *testing.T, data string) { survives(t, picture()[:8]+data) })
}

func FuzzReadCHARX(f *testing.F) {
	f.Add(archive("card.json", `{"data":{"name":"A"}}`, "assets/icon/a.png", picture()))
	f.Fuzz(survives)
}
