// Package houserules holds only tests: the rules of the code's layout.
package houserules
