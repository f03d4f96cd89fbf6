// Package must shortens the set-up of tests.
package must

// Get returns v. It panics on an error, which fails the test.
func Get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
