package importer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/memory"
)

// MarkdownOptions configures [ExportMarkdown]. A nil *MarkdownOptions means all defaults.
type MarkdownOptions struct {
	Language string         // of the headings: "zh" or "en"; if empty, English
	Zone     *time.Location // of the times shown; if nil, the system's
}

// ExportMarkdown writes an owner's memories and conversations as pages for a person to read:
// README.md, memories.md and one page a month under chats. They cannot be imported.
// The folder must be new or empty, so that no old page keeps what has since been forgotten.
func ExportMarkdown(ctx context.Context, dir string, store *memory.Store, owner string, opts *MarkdownOptions) error {
	opts = cmp.Or(opts, &MarkdownOptions{})
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	if err := os.MkdirAll(filepath.Join(dir, "chats"), 0o700); err != nil {
		return err
	}
	b := &book{dir: dir, lang: lang.FromTag(opts.Language), zone: cmp.Or(opts.Zone, time.Local), months: map[string]int{}}
	v := memory.Scope{Owner: owner}.Everything()
	memories, err := b.writeMemories(ctx, store, v)
	if err == nil {
		err = b.writeChats(ctx, store, v)
	}
	if err == nil {
		b.writeIndex(owner, memories)
	}
	return errors.Join(err, b.endPage())
}

// A book is the folder being written, one page at a time. Its first error sticks.
type book struct {
	dir     string
	lang    lang.Lang
	zone    *time.Location
	months  map[string]int // how many messages each has
	section [3]string      // the day, pool and session of the last heading

	file *os.File
	page *bufio.Writer
	err  error
}

func (b *book) startPage(name, title string) {
	if b.endPage() == nil {
		b.file, b.err = os.OpenFile(filepath.Join(b.dir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if b.err == nil {
		b.page = bufio.NewWriter(b.file)
	}
	b.printf("# %s\n", title)
}

func (b *book) printf(format string, args ...any) {
	if b.err == nil {
		_, b.err = fmt.Fprintf(b.page, format, args...)
	}
}

func (b *book) endPage() error {
	if b.file != nil {
		b.err, b.file = cmp.Or(b.err, b.page.Flush(), b.file.Close()), nil
	}
	return b.err
}

func (b *book) writeIndex(owner string, memories int) {
	b.startPage("README.md", inline(owner))
	b.printf("\n[%s](memories.md): %d\n", b.lang.Pick("Memories", "记忆"), memories)
	b.printf("\n%s\n|---|---|\n", b.lang.Pick("| Month | Messages |", "| 月份 | 消息数 |"))
	for _, month := range slices.Sorted(maps.Keys(b.months)) {
		b.printf("| [%s](chats/%[1]s.md) | %d |\n", month, b.months[month])
	}
}

var kindTitles = []struct {
	kind             memory.Kind
	english, chinese string
}{
	{memory.Boundary, "Boundaries", "界限"},
	{memory.Profile, "Profile", "画像"}, {memory.Fact, "Facts", "事实"}, {memory.Relation, "Relations", "关系"},
	{memory.Episode, "Episodes", "经历"}, {memory.Thread, "Threads", "待续的话题"},
	{memory.Expression, "Expressions", "口头禅"}, {memory.Diary, "Diary", "日记"}, {memory.Chapter, "Chapters", "篇章"},
}

var chineseStatus = map[memory.Status]string{memory.Pending: "待确认", memory.Superseded: "已过时", memory.Rejected: "已拒绝"}

func (b *book) writeMemories(ctx context.Context, store *memory.Store, v memory.View) (count int, err error) {
	b.startPage("memories.md", b.lang.Pick("Memories", "记忆"))
	for _, section := range kindTitles {
		before := count
		for m, err := range store.Memories(ctx, v, memory.MemoryQuery{Kinds: []memory.Kind{section.kind}}) {
			if err != nil {
				return 0, err
			}
			if count++; count == before+1 {
				b.printf("\n## %s\n", b.lang.Pick(section.english, section.chinese))
			}
			notes := []string{m.Mentioned.In(b.zone).Format(time.DateOnly)}
			if m.Status != memory.Active && !m.Untrue {
				notes = append(notes, b.lang.Pick(string(m.Status), chineseStatus[m.Status]))
			}
			notes = append(notes, prompt.Marks(m, b.lang.Pick)...)
			b.printf("\n### %s\n\n%s\n", inline(m.Summary), inline(joinSet(append(notes, m.Pool, m.ID)...)))
			if m.Detail != "" {
				b.printf("\n%s\n", inline(m.Detail))
			}
			for _, e := range m.Evidence {
				b.printf("\n%s", quoted(e.Quote))
			}
		}
	}
	return count, b.err
}

func (b *book) writeChats(ctx context.Context, store *memory.Store, v memory.View) error {
	var previous memory.Message
	early := map[int64]bool{} // written ahead of their time
	for m, err := range store.Messages(ctx, v, memory.MessageQuery{ByTime: true}) {
		if err = cmp.Or(err, b.err); err != nil {
			return err
		}
		if early[m.Num] {
			delete(early, m.Num)
			continue
		}
		// Some programs stamp a reply a moment before its question, which must still come first.
		chain := []memory.Message{m}
		for last := m; last.Parent != "" && (last.Parent != previous.ID || last.Session != previous.Session); {
			pool := memory.Scope{Owner: v.Scope.Owner, Pool: m.Pool}
			parent, err := store.Message(ctx, pool.View(), m.Session, last.Parent)
			if err != nil && !errors.Is(err, memory.ErrNotFound) {
				return err
			}
			later := cmp.Or(parent.Time.Compare(m.Time), cmp.Compare(parent.Num, m.Num)) > 0
			if err != nil || parent.State != memory.Live || !later || early[parent.Num] {
				break
			}
			early[parent.Num], chain, last = true, append(chain, parent), parent
		}
		for _, said := range slices.Backward(chain) {
			b.writeMessage(said, m.Time.In(b.zone))
		}
		previous = m
	}
	return b.err
}

// writeMessage writes m under the headings of the time at.
func (b *book) writeMessage(m memory.Message, at time.Time) {
	month := at.Format("2006-01")
	if !strings.HasPrefix(b.section[0], month) {
		b.startPage(filepath.Join("chats", month+".md"), month)
	}
	b.months[month]++
	if now := [3]string{at.Format(time.DateOnly), m.Pool, m.Session}; now != b.section {
		b.section = now
		b.printf("\n## %s\n", inline(joinSet(now[:]...)))
	}
	speaker := cmp.Or(m.Speaker, m.SpeakerID, b.lang.Pick("You", "你"))
	if m.Role == memory.Assistant {
		speaker = cmp.Or(m.Speaker, m.Persona, b.lang.Pick("Assistant", "助手"))
	}
	text := m.Text
	for _, a := range m.Attachments {
		text += "\n(" + joinSet(a.Type, a.Description) + ")"
	}
	b.printf("\n**%s** %s\n\n%s", inline(speaker), m.Time.In(b.zone).Format("15:04"), quoted(text))
}

// joinSet joins the parts that are not empty.
func joinSet(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}

// markup escapes what would make a viewer run HTML, fetch a picture or change the page's structure.
var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `<`, `\<`, `#`, `\#`, `~`, `\~`, `&`, `\&`)

func inline(text string) string {
	return markup.Replace(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsControl(r) || r == ' ' }), " "))
}

// quoted sets text as a block quote that keeps its line breaks.
func quoted(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if line = inline(line); line != "" && strings.Trim(line, "-= ") == "" {
			line = `\` + line // it would turn the line above into a heading
		}
		lines = append(lines, "> "+line)
	}
	return strings.Join(lines, "  \n") + "\n"
}
