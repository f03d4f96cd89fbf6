package main

import (
	"os"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

func TestTheManualShowsTheseFiles(t *testing.T) {
	page := string(must.Get(os.ReadFile("../../docs/embedding.md")))
	for _, name := range []string{"driver.go", "driver_test.go"} {
		if !strings.Contains(page, "```go\n"+string(must.Get(os.ReadFile(name)))+"```\n") {
			t.Errorf("docs/embedding.md does not show %s as it is", name)
		}
	}
}
