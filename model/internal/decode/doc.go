// Package decode reads an ONNX file into a graph.
//
// The graph's wiring and attributes are decoded by onnx-go, with this package as its backend.
// That library trusts its input and predates much of today's format, so a pass over the wire
// format comes first. The pass checks the limits, reads what the library hides (opsets, metadata,
// symbolic dimensions), inlines local functions and branches, and lifts out the tensors, of which
// the library reads only some encodings.
//
// That pass is the reader in decode.go, on the protobuf helpers in wire.go. inline.go and branch.go flatten the nodes,
// and backend.go hands them to onnx-go. tensor.go and external.go read the values last, once the whole file is known
// to be within the limits. sniff.go says what a file is if it is not ONNX, and round.go rounds a file's weights.
package decode
