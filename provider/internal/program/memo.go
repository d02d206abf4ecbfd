package program

import "sync"

// memo holds one value per key, made by the first caller to ask. The zero value is ready to use.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, create func() V) V {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValue(create))
	return entry.(func() V)()
}

func (m *memo[K, V]) find(key K) (value V, ok bool) {
	if entry, ok := m.entries.Load(key); ok {
		return entry.(func() V)(), true
	}
	return value, false
}

func (m *memo[K, V]) all(yield func(K, V) bool) {
	m.entries.Range(func(key, entry any) bool { return yield(key.(K), entry.(func() V)()) })
}
