package importer

import (
	"slices"
	"strings"
)

// each applies f to every value.
func each[T, U any](values []T, f func(T) U) []U {
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

// where is a copy of values with only those that keep accepts.
func where[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(v T) bool { return !keep(v) })
}

// all reports whether every value is want, which is true of an empty list.
func all[T comparable](values []T, want T) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return v != want })
}

// at takes the values at the indexes. It is nil unless every index has one.
func at[T any](values []T, indexes []int) []T {
	var out []T
	for _, i := range indexes {
		if i < 0 || i >= len(values) {
			return nil
		}
		out = append(out, values[i])
	}
	return out
}

// pick takes from values, which follow names, those of the wanted names. An unknown name gives zero.
func pick[T any](values []T, names, wanted []string) []T {
	out := make([]T, len(wanted))
	for i, name := range wanted {
		if j := slices.Index(names, name); j >= 0 && j < len(values) {
			out[i] = values[j]
		}
	}
	return out
}

// repeat is a list of count times the value.
func repeat[T any](value T, count int) []T { return slices.Repeat([]T{value}, count) }

// list joins names for a message.
func list(names []string) string { return strings.Join(names, ", ") }
