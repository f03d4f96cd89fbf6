package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

func TestDoubtsStayWithTheFolder(t *testing.T) {
	const doubt = "standing still is outside its training"
	dir := filepath.Join(t.TempDir(), "policy")
	trot("import", onnxtest.Dense(45, 12).Write(t), "--preset", "genesis", "-o", dir).expect(t, exitOK, doubt)
	trot("check", dir).expect(t, exitOK, doubt, "delete it from `doubts`")
	trot("check", dir, "--json").expect(t, exitOK, `"check": "doubts"`)

	file := filepath.Join(dir, "policy.yaml")
	text := must.Get(os.ReadFile(file))
	replaced := func(line string) outcome {
		edited := regexp.MustCompile(`(?m)^.*`+doubt+`.*\n`).ReplaceAllLiteral(text, []byte(line))
		if err := os.WriteFile(file, edited, 0o666); err != nil {
			t.Fatal(err)
		}
		return trot("check", dir).expect(t, exitOK)
	}
	replaced("  - {guessed: gains.kp}\n").expect(t, exitOK, "`gains.kp` is a guess")
	if o := replaced(""); o.stderr != "" {
		t.Errorf("with the doubt's line deleted, check warns: %s", o.stderr)
	}
}
