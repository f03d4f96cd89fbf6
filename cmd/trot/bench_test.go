package main

import (
	"testing"

	"github.com/trotrt/trot/model"
)

func TestBench(t *testing.T) {
	var got map[string]any
	trot("bench", sumModel, "--runs", "100", "--json").expect(t, exitOK).decode(t, &got)
	if got["kernel"] != model.Kernel() || got["allocs_per_run"] != 0.0 || got["runs"] != 100.0 {
		t.Errorf("got %v", got)
	}
	for _, field := range []string{"p50_us", "p99_us", "weight_read_us"} {
		if _, ok := got[field].(float64); !ok {
			t.Errorf("no %s in %v", field, got)
		}
	}
	trot("bench", sumModel, "--runs", "3", "--rate", "1000").expect(t, exitOK, "3 runs at 1000 Hz")
	trot("bench", sumModel, "--runs", "3", "--rate", "500", "--rehearse").expect(t, exitOK, "of them rehearsed")
	trot("bench", sumModel, "--rehearse").expect(t, exitUsage, "--rehearse needs --rate")
	for _, flag := range []string{"--runs=0", "--runs=2000000", "--rate=-1", "--rate=NaN", "--rate=1e9"} {
		trot("bench", sumModel, flag).expect(t, exitUsage, "expected 1 to")
	}
}
