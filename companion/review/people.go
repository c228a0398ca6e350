package review

import (
	"cmp"
	"slices"

	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
)

// people sets whom c names, and how things stand with them.
func (b *builder) people(c *memory.Content, p proposal, target *memory.Memory, speaker source) {
	known := p.name != "" && bare(p.name) != bare(c.Summary) && b.knowsName(p.name)
	switch own := c.Kind == memory.Profile && slices.Contains([]string{standing.NameAttribute, standing.AddressAttribute}, c.Attribute); {
	case known && own:
		c.Entities = []memory.Entity{{Name: p.name}}
	case known && bare(p.name) != bare(b.nameOf(speaker)):
		c.Entities = []memory.Entity{{Name: p.name, Aliases: p.aliases}}
		if c.Kind == memory.Relation && p.relation != "" {
			if bare(c.Subject) == bare(p.name) {
				c.Subject = memory.AboutUser
			}
			c.Edge = &memory.Edge{From: c.Subject, Type: p.relation, To: p.name}
		}
	}
	c.Died = p.died
	// What takes the place of a relation, and names no other, says that it is over.
	if target != nil && target.Edge != nil && p.op == "replace" && c.Edge == nil && !p.wrong && sameSort(c.Kind, memory.Relation) {
		c.Kind, c.Subject, c.Edge, c.Entities, p.ended = memory.Relation, target.Subject, target.Edge, target.Entities, !p.died
	}
	if c.Kind == memory.Relation && p.name != "" && c.Edge == nil && c.Entities == nil { // it relates the user to nobody
		c.Kind = memory.Fact
	}
	c.Ended = p.ended && c.Kind == memory.Relation
}

// learnedName returns the name that the owner has given in a talk, or else how they like to be addressed.
func (r *reading) learnedName() string {
	names := map[string]string{}
	for _, m := range r.all {
		if m.Kind == memory.Profile && m.Status == memory.Active && m.SpeakerID == "" && len(m.Entities) > 0 {
			names[m.Attribute] = m.Entities[0].Name
		}
	}
	return cmp.Or(names[standing.NameAttribute], names[standing.AddressAttribute])
}

// bind puts under a boundary the known memories that the model names, and those of the boundary that it replaces.
func (b *builder) bind(boundary string, p proposal, target *memory.Memory) {
	var under []string
	if target != nil && target.ID != boundary {
		under = slices.Clone(target.Links)
	}
	for _, name := range p.with {
		if m := b.known(name); m != nil && m.Kind != memory.Boundary {
			under = append(under, m.ID)
		}
	}
	if under != nil {
		b.aside(memory.Op{Op: memory.OpLink, ID: boundary, With: under})
	}
}
