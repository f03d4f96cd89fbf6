package main

import (
	"os"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

func TestTheManualLinksToTheseFiles(t *testing.T) {
	page := string(must.Get(os.ReadFile("../../docs/embedding.md")))
	for _, name := range []string{"driver.go", "driver_test.go"} {
		if !strings.Contains(page, "](../examples/driver/"+name+")") {
			t.Errorf("docs/embedding.md does not link to %s", name)
		}
	}
}
