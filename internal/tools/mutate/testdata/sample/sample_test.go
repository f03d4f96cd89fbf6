package sample

import "testing"

func TestHalvings(t *testing.T) {
	if got := Halvings(8); got != 3 {
		t.Errorf("got %d", got)
	}
}
