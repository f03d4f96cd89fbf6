package main

import (
	"strings"
	"testing"
)

// mostWords keeps the users' part of the manual short enough to read. To add to it, cut elsewhere, or move what
// only maintainers need to the evidence or into the code.
const mostWords = 24000

// isForUsers is true of the README, the guides and the reference.
func isForUsers(name string) bool {
	switch name {
	case "docs/architecture.md", "docs/testing.md", "docs/evidence.md":
		return false
	default:
		return name == "README.md" || strings.HasPrefix(name, "docs/")
	}
}

func TestTheUsersPagesAreShort(t *testing.T) {
	total, counts := 0, map[string]int{}
	for name, page := range pages(t) {
		if isForUsers(name) {
			counts[name] = len(strings.Fields(page))
			total += counts[name]
		}
	}
	if total >= mostWords {
		t.Errorf("the users' pages have %d words, want under %d: %v", total, mostWords, counts)
	}
	t.Logf("%d words in %d pages", total, len(counts))
}

func TestTheUsersPagesLeaveOutWhatOnlyMaintainersHave(t *testing.T) {
	for name, page := range pages(t) {
		if !isForUsers(name) {
			continue
		}
		text := strings.Join(strings.Fields(page), " ") // a phrase may span two lines
		if strings.Contains(text, "go test") && name != "README.md" {
			t.Errorf("%s mentions go test", name)
		}
		if strings.Contains(text, "../shared") {
			t.Errorf("%s mentions ../shared", name)
		}
	}
}
