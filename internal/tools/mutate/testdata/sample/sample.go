// Package sample has a mutant of each fate.
package sample

// Halvings counts how often n can be halved.
func Halvings(n int) (count int) {
	for n > 1 {
		n >>= 1
		count++
	}
	return count
}

// Greet has a mutant that does not compile.
func Greet(name string) string { return "hello " + name }

// Smaller is not tested.
func Smaller(a, b float64) bool { return a < b }
