package ir

// weightOperands says which operands of a product may be its weights.
var weightOperands = map[string][]int{
	"Gemm": {1}, "MatMul": {1}, "Einsum": {0, 1}, "Conv": {1}, "ConvTranspose": {1},
	"LSTM": {1, 2}, "GRU": {1, 2}, "RNN": {1, 2},
}

// rearranging lists the operators whose results are values of their first operand.
// Exporters that do not fold constants leave them between a weight and its product.
var rearranging = map[string]bool{
	"Identity": true, "Cast": true, "CastLike": true, "Transpose": true, "Reshape": true, "Flatten": true,
	"Squeeze": true, "Unsqueeze": true, "Slice": true, "Split": true, "Expand": true,
}

// Weights finds the tensors that products multiply by, and gives the name of each.
// Biases, normalisers and tables are not among them.
func (g *Graph) Weights() map[*Tensor]string {
	makers := map[ID]*Node{}
	var todo []ID
	for _, n := range g.Nodes {
		for _, id := range n.Outputs {
			makers[id] = n
		}
		for _, i := range weightOperands[n.Op] {
			if i < len(n.Inputs) {
				todo = append(todo, n.Inputs[i])
			}
		}
	}
	weights, seen := map[*Tensor]string{}, map[ID]bool{Absent: true}
	for ; len(todo) > 0; todo = todo[1:] {
		id := todo[0]
		n := makers[id]
		switch {
		case seen[id]:
		case g.Constants[id] != nil:
			weights[g.Constants[id]] = g.Names[id]
		case n == nil:
		case n.Op == "Constant":
			for _, value := range n.Attrs {
				if t, ok := value.(*Tensor); ok {
					weights[t] = g.Names[id]
				}
			}
		case n.Op == "Concat":
			todo = append(todo, n.Inputs...)
		case rearranging[n.Op] && len(n.Inputs) > 0:
			todo = append(todo, n.Inputs[0])
		}
		seen[id] = true
	}
	return weights
}
