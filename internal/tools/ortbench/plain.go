package main

import (
	"os"
	"path/filepath"
	"slices"
)

// layer is a dense layer and its activation.
type layer struct {
	inputs        int
	weights, bias []float32 // a row of weights for each output
	activation    string    // an ONNX operator, or ""
	alpha         float32
}

// chain gathers the layers of a plain network: a normaliser, and then dense layers one after another.
type chain struct {
	layers []layer
	// The normaliser gives x*scale + shift. It is folded into the first layer, so XNNPACK gets it for nothing.
	scale, shift []float32
}

// plainLayers returns nil for a network of any other shape.
func plainLayers(file, input, output string, width int) ([]layer, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	graph := parse(parse(data).bytes(modelGraph))
	constants, err := initializers(graph, os.DirFS(filepath.Dir(file)))
	if err != nil {
		return nil, err
	}
	c := chain{scale: slices.Repeat([]float32{1}, width), shift: make([]float32, width)}
	value := input
	for _, encoded := range graph[graphNode] {
		node := parse(encoded)
		var operands []tensor
		for i, name := range node[nodeInput] {
			operand, constant := constants[string(name)]
			switch {
			case constant && (i > 0 || node.text(nodeOp) == "Add"):
				operands = append(operands, operand)
			case string(name) != value:
				return nil, nil
			}
		}
		if len(operands) != len(node[nodeInput])-1 || !c.add(node, operands) {
			return nil, nil
		}
		value = node.text(nodeOutput)
	}
	if value != output {
		return nil, nil
	}
	return c.layers, nil
}

// add reports whether the node belongs in a plain network.
func (c *chain) add(node message, operands []tensor) bool {
	op := node.text(nodeOp)
	if op == "Gemm" || op == "MatMul" {
		return c.addDense(node, operands)
	}
	if c.layers == nil {
		return len(operands) == 1 && c.normalise(op, operands[0].values)
	}
	last := &c.layers[len(c.layers)-1]
	if last.activation != "" {
		return false
	}
	switch op {
	case "Add":
		return last.addBias(operands[0].values)
	case "Elu":
		last.activation, last.alpha = op, attribute(node, "alpha", 1)
	case "LeakyRelu":
		last.activation, last.alpha = op, attribute(node, "alpha", 0.01)
	case "Relu", "Sigmoid":
		last.activation = op
	}
	return last.activation != ""
}

func (c *chain) normalise(op string, values []float32) bool {
	if len(values) != len(c.scale) {
		return false
	}
	for i, v := range values {
		switch op {
		case "Add":
			c.shift[i] += v
		case "Sub":
			c.shift[i] -= v
		case "Mul":
			c.scale[i], c.shift[i] = c.scale[i]*v, c.shift[i]*v
		case "Div":
			c.scale[i], c.shift[i] = c.scale[i]/v, c.shift[i]/v
		default:
			return false
		}
	}
	return true
}

func (c *chain) addDense(node message, operands []tensor) bool {
	w := operands[0]
	scaled := attribute(node, "alpha", 1) != 1 || attribute(node, "beta", 1) != 1
	if len(w.dims) != 2 || scaled || attribute(node, "transA", 0) != 0 {
		return false
	}
	inputs, outputs := w.dims[1], w.dims[0]
	if attribute(node, "transB", 0) == 0 {
		inputs, outputs = outputs, inputs
		w.values = transposed(w.values, inputs, outputs)
	}
	l := layer{inputs: inputs, weights: slices.Clone(w.values), bias: make([]float32, outputs)}
	if inputs != c.width() || len(operands) > 1 && !l.addBias(operands[1].values) {
		return false
	}
	if c.layers == nil {
		for i, weight := range l.weights {
			l.bias[i/inputs] += weight * c.shift[i%inputs]
			l.weights[i] = weight * c.scale[i%inputs]
		}
	}
	c.layers = append(c.layers, l)
	return true
}

// width is the number of values that the next layer must take.
func (c *chain) width() int {
	if c.layers == nil {
		return len(c.scale)
	}
	return len(c.layers[len(c.layers)-1].bias)
}

func (l *layer) addBias(values []float32) bool {
	if len(values) != len(l.bias) {
		return false
	}
	for i, v := range values {
		l.bias[i] += v
	}
	return true
}

func transposed(values []float32, rows, columns int) []float32 {
	out := make([]float32, len(values))
	for i, v := range values {
		out[i%columns*rows+i/columns] = v
	}
	return out
}
