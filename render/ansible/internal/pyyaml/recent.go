package pyyaml

import "sync"

// recentBytes is the length of the texts that a [Recent] keeps at least. It keeps twice as much at most.
const recentBytes = 1 << 20

// Recent reads texts, and remembers the latest. A rendered manifest is read several times in a row: by from_yaml, for
// its lines, and in each pass over its source. Its zero value is ready, and it is safe for concurrent use.
type Recent struct {
	mutex sync.Mutex
	newer map[string][]*Node
	older map[string][]*Node
	// bytes counts the texts in newer.
	bytes int
}

// Read is the function [Read] for a text that is no file.
func (r *Recent) Read(text string) ([]*Node, error) {
	if documents := r.find(text); documents != nil {
		return documents, nil
	}
	documents, err := Read("text", text)
	if err == nil {
		r.keep(text, documents)
	}
	return documents, err
}

func (r *Recent) find(text string) []*Node {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if documents := r.newer[text]; documents != nil {
		return documents
	}
	return r.older[text]
}

func (r *Recent) keep(text string, documents []*Node) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.newer == nil || r.bytes > recentBytes {
		r.older = r.newer
		r.newer = map[string][]*Node{}
		r.bytes = 0
	}
	r.newer[text] = documents
	r.bytes += len(text)
}
