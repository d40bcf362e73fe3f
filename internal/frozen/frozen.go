// Package frozen is a persistent sorted map whose zero value is empty and that
// ranges like a built-in one.
package frozen

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/benbjohnson/immutable"
)

// Map never changes: With and Without return a new map that shares structure
// with the old one.
type Map[K cmp.Ordered, V any] struct {
	tree *immutable.SortedMap[K, V]
	// plain stands in for the tree until the map is first changed. Most that come from Of never are.
	plain *plain[K, V]
}

type plain[K cmp.Ordered, V any] struct {
	entries map[K]V
	keys    func() []K // sorted
	tree    func() *immutable.SortedMap[K, V]
}

type order[K cmp.Ordered] struct{}

func (order[K]) Compare(a, b K) int { return cmp.Compare(a, b) }

// Of takes over a built-in map, which nothing may change afterwards.
func Of[K cmp.Ordered, V any](entries map[K]V) Map[K, V] {
	return Map[K, V]{plain: &plain[K, V]{
		entries: entries,
		keys:    sync.OnceValue(func() []K { return slices.Sorted(maps.Keys(entries)) }),
		tree:    sync.OnceValue(func() *immutable.SortedMap[K, V] { return immutable.NewSortedMapOf[K, V](order[K]{}, entries) }),
	}}
}

// Len is the number of keys.
func (m Map[K, V]) Len() int {
	switch {
	case m.plain != nil:
		return len(m.plain.entries)
	case m.tree != nil:
		return m.tree.Len()
	}
	return 0
}

// Get looks a key up.
func (m Map[K, V]) Get(key K) (value V, ok bool) {
	switch {
	case m.plain != nil:
		value, ok = m.plain.entries[key]
	case m.tree != nil:
		value, ok = m.tree.Get(key)
	}
	return value, ok
}

// Has reports whether the key is present.
func (m Map[K, V]) Has(key K) bool {
	_, ok := m.Get(key)
	return ok
}

// With sets a key.
func (m Map[K, V]) With(key K, value V) Map[K, V] { return Map[K, V]{tree: m.asTree().Set(key, value)} }

// Without removes a key.
func (m Map[K, V]) Without(key K) Map[K, V] {
	if !m.Has(key) {
		return m
	}
	return Map[K, V]{tree: m.asTree().Delete(key)}
}

func (m Map[K, V]) asTree() *immutable.SortedMap[K, V] {
	switch {
	case m.plain != nil:
		return m.plain.tree()
	case m.tree != nil:
		return m.tree
	}
	return immutable.NewSortedMap[K, V](order[K]{})
}

// All ranges over the entries in key order.
func (m Map[K, V]) All() iter.Seq2[K, V] { return m.walk(nil) }

// From ranges over the entries whose key is not less than first.
func (m Map[K, V]) From(first K) iter.Seq2[K, V] { return m.walk(&first) }

func (m Map[K, V]) walk(first *K) iter.Seq2[K, V] {
	if m.plain != nil {
		return m.plain.walk(first)
	}
	return func(yield func(K, V) bool) {
		if m.Len() == 0 {
			return
		}
		it := m.tree.Iterator()
		if first != nil {
			it.Seek(*first)
		}
		for !it.Done() {
			if key, value, _ := it.Next(); !yield(key, value) {
				return
			}
		}
	}
}

func (p *plain[K, V]) walk(first *K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		keys := p.keys()
		if first != nil {
			skipped, _ := slices.BinarySearch(keys, *first)
			keys = keys[skipped:]
		}
		for _, key := range keys {
			if !yield(key, p.entries[key]) {
				return
			}
		}
	}
}
