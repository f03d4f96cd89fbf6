package model

import "github.com/trotrt/trot/model/internal/prim"

// Reads reports whether any output depends on the i-th input. PyTorch's dynamo exporter keeps inputs that none does.
func (m *Model) Reads(input int) bool {
	live := map[*prim.Buffer]bool{}
	for _, v := range m.plain.Outputs {
		live[v.Buf] = true
	}
	for i := len(m.plain.Steps) - 1; i >= 0; i-- {
		if s := m.plain.Steps[i]; live[s.Out] {
			for _, in := range s.In {
				live[in.Buf] = true
			}
		}
	}
	return live[m.plain.Inputs[input].Buf]
}
