package latest

import (
	"runtime"
	"testing"
)

func TestReaderSeesWholeValuesInOrder(t *testing.T) {
	const last = 20_000
	v := New(func() [8]int { return [8]int{} })
	go func() {
		for i := 1; i <= last; i++ {
			*v.Draft() = [8]int{i, i, i, i, i, i, i, i}
			v.Publish()
		}
	}()
	for seen := 0; seen < last; runtime.Gosched() {
		got := v.Load()
		if got[0] < seen || got[0] != got[7] {
			t.Fatalf("after %d came %v", seen, *got)
		}
		seen = got[0]
	}
}
