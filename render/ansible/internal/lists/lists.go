// Package lists has the operations on lists that package slices lacks.
package lists

import (
	"slices"
)

// Map returns what a function makes of each item.
func Map[T, U any](list []T, change func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = change(item)
	}
	return result
}

// Extend appends without writing to what the list shares with others.
func Extend[S ~[]T, T any](list S, more ...T) S { return append(slices.Clip(list), more...) }

// Distinct leaves out each item that comes again later.
func Distinct[T comparable](list []T) []T {
	last := make(map[T]int, len(list))
	for i, item := range list {
		last[item] = i
	}
	kept := make([]T, 0, len(last))
	for i, item := range list {
		if last[item] == i {
			kept = append(kept, item)
		}
	}
	return kept
}
