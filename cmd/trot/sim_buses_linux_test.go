package main

import (
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

func TestTheDemoWalksOnEveryEmulatedBus(t *testing.T) {
	scenarios := filepath.Join(testenv.Root(t), "examples", "hil", "buses")
	trot("hil", scenarios, "--logs", t.TempDir()).expect(t, exitOK, " 0 failed, 0 skipped")
}
