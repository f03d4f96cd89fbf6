package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/trotrt/trot/internal/onnxwrite"
	"github.com/trotrt/trot/internal/safetext"
)

// rtLayer is one of the `layers` of an RTNeural JSON.
type rtLayer struct {
	Type       string            `json:"type"`
	Activation string            `json:"activation"`
	Weights    []json.RawMessage `json:"weights"`
}

// rtActivations are ONNX's names for RTNeural's.
var rtActivations = map[string]string{
	"": "Identity", "linear": "Identity",
	"elu": "Elu", "relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid", "softmax": "Softmax",
}

// convertRTNeural makes an ONNX file of dense layers that take so many inputs.
func convertRTNeural(text json.RawMessage, width int) ([]byte, error) {
	var layers []rtLayer
	if err := json.Unmarshal(text, &layers); err != nil || len(layers) == 0 {
		return nil, errors.New("layers: expected a list, each with a type, an activation and weights")
	}
	g := onnxwrite.New()
	x := g.Input("obs", 1, width)
	for i, layer := range layers {
		activation, known := rtActivations[layer.Activation]
		if !known {
			return nil, safetext.Errorf("layers[%d]: unknown activation %q; Trot knows %s",
				i, layer.Activation, list(slices.Sorted(maps.Keys(rtActivations))[1:]))
		}
		switch layer.Type {
		case "activation":
		case "dense":
			weights, bias, err := layer.dense(width)
			if err != nil {
				return nil, fmt.Errorf("layers[%d]: %w", i, err)
			}
			x = g.Op("Gemm", x, g.Floats(weights, width, len(bias)), g.Floats(bias, len(bias)))
			width = len(bias)
		default:
			return nil, safetext.Errorf("layers[%d]: Trot converts only dense layers, not %q; "+
				"export the network as ONNX", i, layer.Type)
		}
		x = g.Op(activation, x)
	}
	g.Output("actions", x, 1, width)
	return g.Bytes(), nil
}

// dense gives the layer's matrix, which has a row for each input, and its bias.
func (l *rtLayer) dense(inputs int) (weights, bias []float32, err error) {
	var rows [][]weight
	var offsets []weight
	if len(l.Weights) != 2 {
		return nil, nil, fmt.Errorf("found %d lists of weights, expected a matrix and a bias", len(l.Weights))
	}
	if json.Unmarshal(l.Weights[0], &rows) != nil || json.Unmarshal(l.Weights[1], &offsets) != nil ||
		len(offsets) == 0 {
		return nil, nil, errors.New("the weights are not a matrix and a bias of finite numbers")
	}
	if len(rows) != inputs {
		return nil, nil, fmt.Errorf("the matrix has %d rows, expected one for each of %d inputs", len(rows), inputs)
	}
	for i, row := range rows {
		if len(row) != len(offsets) {
			return nil, nil, fmt.Errorf("row %d has %d weights, but the bias has %d", i, len(row), len(offsets))
		}
	}
	plain := func(w weight) float32 { return float32(w) }
	return each(slices.Concat(rows...), plain), each(offsets, plain), nil
}

// weight refuses null, which JavaScript writes for NaN, and which encoding/json would take for zero.
type weight float32

func (w *weight) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseFloat(string(text), 32)
	*w = weight(v)
	return err
}
