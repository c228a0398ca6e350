package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
)

const keeperCard = `{"spec":"chara_card_v2","data":{"name":"阿岚","description":"{{char}}守灯塔 {{getvar::x}}","first_mes":"进来吧","extensions":{"mine":1}}}`

func TestPersonaImportUseExportDelete(t *testing.T) {
	is, u := is.New(t), newUser(t)
	card := u.file("card.json", keeperCard)
	r := u.run("persona", "import", u.file("bad.json", "{"), card)
	is.Equal(r.status, 1)
	contains(t, r.stderr, "bad.json", "line 1", "{{getvar}}")
	contains(t, r.stdout, `added persona "阿岚"`) // one bad file does not hold up the rest
	contains(t, u.ok("persona", "import", card), "unchanged")

	u.ok("persona", "use", "阿岚")
	list := jsonLines[catalog.Info](t, u.ok("persona", "list", "--json"))
	is.True(len(list) == 3 && list[2].Name == "阿岚" && list[2].Default && !list[0].Default)
	contains(t, u.ok("persona", "show"), "阿岚守灯塔", "进来吧")
	contains(t, u.ok("persona", "export", "阿岚"), `"chara_card_v3"`, `"mine": 1`)
	for _, name := range []string{"out.PNG", "out.charx", "out.json"} {
		path := filepath.Join(t.TempDir(), name)
		u.ok("persona", "export", "阿岚", "--out", path)
		contains(t, u.ok("persona", "import", path), "unchanged")
	}

	u.ok("persona", "delete", "阿岚")
	contains(t, u.ok("persona", "list"), "* companion")
	u.fails(1, []string{"persona", "use", "阿岚"}, "no such persona", "persona list")
	u.fails(1, []string{"persona", "delete", "xi"}, "built in")
	for _, line := range []string{"use", "delete", "undo", "import", "list extra", "export --format webp"} {
		u.fails(2, strings.Fields("persona "+line))
	}
}

func TestPersonaEditedThroughAFile(t *testing.T) {
	u := newUser(t)
	edited := u.file("sunny.json", strings.Replace(u.ok("persona", "show", "--json"), "a little dry", "very loud", 1))
	u.fails(1, []string{"persona", "import", edited}, "--overwrite")
	contains(t, u.ok("persona", "import", "--overwrite", edited), "replaced")
	contains(t, u.ok("persona", "show", "xi"), "very loud", "built in, edited")
	u.ok("persona", "copy", "xi", "Loud")
	u.ok("persona", "reset", "xi")
	contains(t, u.ok("persona", "show", "xi"), "a little dry")
	contains(t, u.ok("persona", "show", "loud"), "very loud")
	contains(t, u.ok("persona", "undo", "xi"), "edited")
}

func TestAnEditThroughAFileSurvivesTheCardsNextImport(t *testing.T) {
	u := newUser(t)
	card := u.file("card.json", keeperCard)
	u.ok("persona", "import", card)
	u.ok("persona", "import", "--overwrite", u.file("edit.json", strings.Replace(u.ok("persona", "show", "阿岚", "--json"), "守灯塔", "开渡船", 1)))
	contains(t, u.ok("persona", "import", card), "keeps your edits")
	contains(t, u.ok("persona", "show", "阿岚"), "开渡船", "edited")
	u.ok("persona", "reset", "阿岚")
	contains(t, u.ok("persona", "show", "阿岚"), "守灯塔")
}

func TestPersonaWorldBooks(t *testing.T) {
	is, u := is.New(t), newUser(t)
	book := u.file("雾港.json", `{"entries":{"0":{"uid":0,"key":[],"constant":true,"content":"终年有雾"}}}`)
	u.ok("persona", "import", book)
	contains(t, u.ok("persona", "list", "--books"), `"雾港": 1`)
	contains(t, u.ok("persona", "show"), "终年有雾")
	contains(t, u.ok("persona", "export", "--book", "雾港"), `"uid": 0`)
	u.ok("persona", "delete", "--book", "雾港")
	is.True(!strings.Contains(u.ok("persona", "show"), "终年有雾"))
	u.ok("persona", "import", "--persona", "xi", book)
	contains(t, u.ok("persona", "show"), "终年有雾", `"雾港": 1`)
}
