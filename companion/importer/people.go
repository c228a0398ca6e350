package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/problem"
)

// namedLines stands for the formats that know a speaker only by name, and that need no [Options.Me].
const namedLines = "name"

// maxListed is how many people an error names.
const maxListed = 30

// A person is an account that speaks in a chat.
type person struct {
	id       string
	names    []string // the first is the one shown
	stranger bool     // the file proves that this is not the user

	as       string // the entry of [Options.Me] that names them, if any
	file     string
	messages int
}

// people tells the user from everyone else.
type people struct {
	me   []string
	seen map[string]map[string]*person // by service and id
}

// meet counts a message of who, and returns its speaker id, which is empty for the user.
// That is right only if check then finds no fault.
func (p *people) meet(service, file string, who person) (speakerID string) {
	if p.seen[service] == nil {
		p.seen[service] = map[string]*person{}
	}
	known := p.seen[service][who.id]
	if known == nil {
		known = &person{id: strings.Clone(who.id), names: []string{strings.Clone(who.names[0])}, file: file}
		p.seen[service][known.id] = known
		for _, name := range append(who.names, who.id) {
			if slices.Contains(p.me, foldName(name)) {
				known.as = foldName(name)
			}
		}
	}
	known.messages, known.stranger = known.messages+1, known.stranger || who.stranger
	if len(p.me) == 0 || known.as != "" {
		return ""
	}
	return service + ":" + who.id
}

func foldName(name string) string {
	return strings.TrimPrefix(plain.OneLine(cases.Fold().String(norm.NFKC.String(name))), "@")
}

// check returns an [ErrWho] unless it is plain who the user is on each service.
func (p *people) check() error {
	for _, service := range slices.Sorted(maps.Keys(p.seen)) {
		all := slices.SortedFunc(maps.Values(p.seen[service]), func(a, b *person) int {
			return cmp.Or(cmp.Compare(b.messages, a.messages), cmp.Compare(a.id, b.id))
		})
		matches, fault := map[string]int{}, ""
		for _, who := range all {
			if matches[who.as]++; who.as != "" && matches[who.as] > 1 && who.id != who.names[0] {
				fault = "several people have the name given, so give your id with --me"
			}
		}
		switch {
		case len(p.me) > 0 && matches[""] == len(all):
			fault = "nobody here has the name given with --me"
		case len(p.me) == 0 && service != namedLines && (len(all) > 1 || all[0].stranger):
			fault = "give your name or id with --me"
		}
		if fault != "" {
			return &LineError{File: all[0].file,
				Err: problem.Mark(fmt.Errorf("%w: %s. The people are %s", ErrWho, fault, listPeople(all)),
					problem.WhoAreYou, "me", problem.Params{"people": listPeople(all)})}
		}
	}
	return nil
}

func listPeople(all []*person) string {
	var names []string
	for _, who := range all[:min(len(all), maxListed)] {
		name := fmt.Sprintf("%.60q", who.names[0])
		if who.id != who.names[0] {
			name += fmt.Sprintf(" (id %.40s)", plain.OneLine(who.id))
		}
		names = append(names, name)
	}
	if len(all) > maxListed {
		names = append(names, fmt.Sprintf("and %d more", len(all)-maxListed))
	}
	return strings.Join(names, ", ")
}
