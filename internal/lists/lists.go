// Package lists has what the standard package slices lacks.
package lists

import (
	"fmt"
	"slices"
)

// GroupBy gathers the items that have the same key, in order of first appearance.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// AppendNew appends the items that a short list does not have yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Names has the name of each item.
func Names[T fmt.Stringer](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return names
}
