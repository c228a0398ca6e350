package memory

import "context"

// A Note is a fact that a program, not review, asks to have remembered.
type Note struct {
	Text    string
	Labels  Labels
	Pending bool // it counts only once the user confirms it
}

// AddNote is [Store.Remember] with labels, and with the choice to wait for the user.
func (s *Store) AddNote(ctx context.Context, v View, n Note) (m Memory, err error) {
	err = s.write(ctx, v, func(t *tx) error {
		if n.Labels&v.Deny != 0 {
			return invalid("this view cannot keep what is labelled %s", (n.Labels & v.Deny).Names()[0])
		}
		m, err = t.note(Message{Text: n.Text, Labels: n.Labels}, Op{Op: OpAdd, Pending: n.Pending})
		return err
	})
	return m, wrap("remember", err)
}
