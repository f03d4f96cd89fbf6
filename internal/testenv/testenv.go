// Package testenv finds what some tests need beyond Go. Where it is missing
// they skip, except in CI, where they fail.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root is the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "trot")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("the test does not run inside the checkout")
	return ""
}

// Shared is the path of a file among the reference data, which lies in "shared" beside the checkout.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	return Path(t, filepath.Join(append([]string{Root(t), "..", "shared"}, elem...)...), "reference data")
}

// Path returns path, which must exist; what says where it comes from.
func Path(t testing.TB, path, what string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, what+" ("+path+")")
	}
	return path
}

// Tool is the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// Missing ends a test that lacks what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TROT_CI") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}
