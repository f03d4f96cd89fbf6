package bustest

import (
	"cmp"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/servo"
)

// ServoPackets checks that a family encodes, finds and decodes every single packet in its file of vectors.
func ServoPackets(t *testing.T, f servo.Framing, file string) {
	type packet struct {
		Name            string
		ID, Instruction byte
		Status          byte `json:"instruction_or_status"`
		Params, Hex     Hex
	}
	for _, v := range slices.Concat(Vectors[packet](t, file, "manual"), Vectors[packet](t, file, "instructions")) {
		want := cmp.Or(v.Instruction, v.Status)
		Same(t, v.Name, f.Append(nil, v.ID, want, v.Params), v.Hex)
		if size := f.Split(v.Hex); size != len(v.Hex) {
			t.Errorf("%s: found %d of %d bytes", v.Name, size, len(v.Hex))
		}
		id, instruction, params := f.Open(v.Hex)
		Same(t, v.Name, append([]byte{id, instruction}, params...), append([]byte{v.ID, want}, v.Params...))
	}
}
