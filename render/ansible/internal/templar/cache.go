package templar

import "sync"

// Cache computes the value of each key once. It is safe for concurrent use.
type Cache[K comparable, V any] struct{ entries sync.Map }

// Get returns the value of a key, computed by this call or by an earlier one.
func (c *Cache[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	entry, ok := c.entries.Load(key)
	if !ok {
		entry, _ = c.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}
