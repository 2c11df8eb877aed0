package cluster

import "slices"

// journal can take changes back. It records them only within [State.Transact].
type journal struct {
	isOpen bool
	undo   []func()
}

// Transact does work, and takes back all its steps unless it returns true. It serves a script, which is followed
// wholly or not at all. Calls do not nest.
func (s *State) Transact(work func() (keep bool)) {
	before := *s
	keep := false
	s.journal.isOpen = true
	defer func() {
		if !keep {
			for _, undo := range slices.Backward(s.journal.undo) {
				undo()
			}
			*s = before
		}
		*s.journal = journal{}
	}()
	keep = work()
}

// saveEntry is called before an entry changes.
func (j *journal) saveEntry(changing *entry) {
	if j.isOpen {
		before := *changing
		j.undo = append(j.undo, func() { *changing = before })
	}
}

// saveKey is called before a key of a map is set or deleted.
func saveKey[K comparable, V any](j *journal, values map[K]V, key K) {
	if !j.isOpen {
		return
	}
	before, existed := values[key]
	j.undo = append(j.undo, func() {
		delete(values, key)
		if existed {
			values[key] = before
		}
	})
}
