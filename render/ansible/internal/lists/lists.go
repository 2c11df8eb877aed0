// Package lists has what package slices lacks.
package lists

// Map returns what a function makes of each item.
func Map[T, U any](list []T, change func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = change(item)
	}
	return result
}
