package promise

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestWhatCountsAsABreak(t *testing.T) {
	type inner struct {
		A int `json:"a"`
	}
	type released struct {
		inner
		B []inner `json:"b"`
	}
	before := append(Fields[released]("run"), "run --robot"+Required)
	for name, c := range map[string]struct {
		today  []string
		breaks int
	}{
		"the same": {before, 0},
		"an added field, and a demand that went": {Fields[struct {
			released
			C *string
		}]("run"), 0},
		"a demand of a new command": {append(slices.Clone(before), "jog --port"+Required), 0},
		"a new demand":              {append(slices.Clone(before), "run --port"+Required), 1},
		"a removal":                 {Fields[inner]("run"), 3},
		"a nested field's type": {Fields[struct {
			inner
			B []struct {
				A string `json:"a"`
			} `json:"b"`
		}]("run"), 1},
		"a field that may now be absent": {Fields[struct {
			inner
			B []inner `json:"b,omitempty"`
		}]("run"), 1},
	} {
		if got := breaks(before, c.today); len(got) != c.breaks {
			t.Errorf("%s gives %q, want %d breaks", name, got, c.breaks)
		}
	}
}

func TestAListIsNeverReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flags.txt")
	if first, second := create(path, []string{"a"}), create(path, []string{"b"}); first != nil || second == nil {
		t.Errorf("the first write gives %v, and the second %v", first, second)
	}
}
