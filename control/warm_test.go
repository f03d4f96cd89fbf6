package control_test

import (
	"bytes"
	"reflect"
	"testing"
)

func TestWarmingChangesNoResult(t *testing.T) {
	plain, warmed := newRig(t).walk(), newRig(t).walk()
	for i := range 10 {
		plain.wish(float32(i)/100, 0)
		warmed.wish(float32(i)/100, 0)
		if n := warmed.c.Warm(); n != 1 {
			t.Fatalf("%d networks ran", n)
		}
		got, want := warmed.tick(), plain.tick()
		if !reflect.DeepEqual(got, want) || !bytes.Equal(warmed.c.AppendState(nil), plain.c.AppendState(nil)) {
			t.Fatalf("tick %d gave %+v, not %+v", i, got, want)
		}
	}
}
