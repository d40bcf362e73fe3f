// Package frozen is a persistent sorted map whose zero value is empty and that
// ranges like a built-in one.
package frozen

import (
	"cmp"
	"iter"

	"github.com/benbjohnson/immutable"
)

// Map never changes: With and Without return a new map that shares structure
// with the old one.
type Map[K cmp.Ordered, V any] struct {
	tree *immutable.SortedMap[K, V]
}

type order[K cmp.Ordered] struct{}

func (order[K]) Compare(a, b K) int { return cmp.Compare(a, b) }

// Of copies a built-in map.
func Of[K cmp.Ordered, V any](entries map[K]V) Map[K, V] {
	return Map[K, V]{immutable.NewSortedMapOf[K, V](order[K]{}, entries)}
}

// Len is the number of keys.
func (m Map[K, V]) Len() int {
	if m.tree == nil {
		return 0
	}
	return m.tree.Len()
}

// Get looks a key up.
func (m Map[K, V]) Get(key K) (value V, ok bool) {
	if m.tree == nil {
		return value, false
	}
	return m.tree.Get(key)
}

// Has reports whether the key is present.
func (m Map[K, V]) Has(key K) bool {
	_, ok := m.Get(key)
	return ok
}

// With sets a key.
func (m Map[K, V]) With(key K, value V) Map[K, V] {
	if m.tree == nil {
		m.tree = immutable.NewSortedMap[K, V](order[K]{})
	}
	return Map[K, V]{m.tree.Set(key, value)}
}

// Without removes a key.
func (m Map[K, V]) Without(key K) Map[K, V] {
	if m.tree == nil {
		return m
	}
	return Map[K, V]{m.tree.Delete(key)}
}

// All ranges over the entries in key order.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return m.walk(func(*immutable.SortedMapIterator[K, V]) {})
}

// From ranges over the entries whose key is not less than first.
func (m Map[K, V]) From(first K) iter.Seq2[K, V] {
	return m.walk(func(it *immutable.SortedMapIterator[K, V]) { it.Seek(first) })
}

func (m Map[K, V]) walk(start func(*immutable.SortedMapIterator[K, V])) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.Len() == 0 {
			return
		}
		it := m.tree.Iterator()
		for start(it); !it.Done(); {
			if key, value, _ := it.Next(); !yield(key, value) {
				return
			}
		}
	}
}
