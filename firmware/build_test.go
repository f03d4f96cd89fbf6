//go:build linux

// Package firmware holds the tests of the C firmware, which drive it through its ports.
package firmware

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// build makes a target in a copy of the sources, which also tells Go's test cache about them. It returns the copy.
func build(t *testing.T, target string, tools ...string) string {
	for _, tool := range append(tools, "make") {
		testenv.Tool(t, tool)
	}
	dir := t.TempDir()
	for _, sub := range []string{"core", "host", "stm32f405", "test"} {
		if err := os.CopyFS(filepath.Join(dir, sub), os.DirFS(sub)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "Makefile"), must.Get(os.ReadFile("Makefile")), 0o600); err != nil {
		t.Fatal(err)
	}
	if out := run(t, dir, "make", "-s", "CC=gcc", target); out != "" {
		t.Log(out)
	}
	return dir
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, environment()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// The firmware has no heap, and the leak checker needs ptrace, which containers may deny.
func environment() []string { return append(os.Environ(), "ASAN_OPTIONS=detect_leaks=0") }
