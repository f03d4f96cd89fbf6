// Package ops expresses each ONNX operator in primitives. An operator is one entry in one table.
//
// [Lower] goes through a graph's nodes in order. For each it makes a call, which gives the operator its inputs and
// attributes (call.go), and the operator builds its result from the methods of [prim.Builder]. So no operator has
// code of its own at run time, and one whose inputs are all constant leaves no step behind.
//
// The table is joined in lower.go from a small one in each file, by kind: unary.go, binary.go, product.go, window.go
// and so on. An operator refuses a node with [prim.Refusef], which Lower turns into an error that names the node. An
// attribute that the operator did not read is refused too, since it could change the result.
//
// finite.go refuses weights that are not finite, memory.go warns of a recurrent network that has lost its state, and
// missing.go says what to do about an operator that is not in the table.
package ops
