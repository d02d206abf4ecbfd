// Package memo works a value out once for each key.
package memo

import "sync"

// Map holds one value per key, made by the first caller to ask while the others wait. The zero value is ready to use.
type Map[K comparable, V any] struct{ entries sync.Map }

// Try returns the value for a key, or the error that making it gave. A failure is not tried again.
func (m *Map[K, V]) Try(key K, create func() (V, error)) (V, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(create))
	return entry.(func() (V, error))()
}

// Get is Try for what can't fail.
func (m *Map[K, V]) Get(key K, create func() V) V {
	value, _ := m.Try(key, func() (V, error) { return create(), nil })
	return value
}

// Find returns the value for a key if someone has asked for it.
func (m *Map[K, V]) Find(key K) (value V, ok bool) {
	if _, ok = m.entries.Load(key); ok {
		value = m.Get(key, nil)
	}
	return value, ok
}

// All yields each key that someone has asked for, with its value.
func (m *Map[K, V]) All(yield func(K, V) bool) {
	m.entries.Range(func(key, _ any) bool { return yield(key.(K), m.Get(key.(K), nil)) })
}
