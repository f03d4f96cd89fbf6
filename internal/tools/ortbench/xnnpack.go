package main

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -lXNNPACK
#include <stdlib.h>
#include <xnnpack.h>

// One call for the whole network, so that the times include one crossing from Go, as ONNX Runtime's do.
static void run_all(xnn_operator_t *operators, size_t count) {
	for (size_t i = 0; i < count; i++) {
		xnn_run_operator(operators[i], NULL);
	}
}
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"unsafe"
)

// xnnNetwork is a plain network as XNNPACK's operators, set up once, on the calling thread.
type xnnNetwork struct {
	operators []C.xnn_operator_t
	buffers   [][]float32 // in C's memory, since the operators keep their addresses
}

func openXNNPACK(layers []layer, input []float32) (*xnnNetwork, error) {
	if err := xnnError(C.xnn_initialize(nil)); err != nil {
		return nil, err
	}
	n := &xnnNetwork{}
	copy(n.newBuffer(len(input)), input)
	for _, l := range layers {
		if err := n.add(l); err != nil {
			n.close()
			return nil, err
		}
	}
	return n, nil
}

func (n *xnnNetwork) add(l layer) error {
	in := first(n.output())
	out := first(n.newBuffer(len(l.bias)))
	inputs, outputs, alpha := C.size_t(l.inputs), C.size_t(len(l.bias)), C.float(l.alpha)
	least, most := C.float(math.Inf(-1)), C.float(math.Inf(1))
	if l.activation == "Relu" {
		least = 0
	}
	var dense, activation C.xnn_operator_t
	err := xnnError(C.xnn_create_fully_connected_nc_f32(inputs, outputs, inputs, outputs,
		first(l.weights), first(l.bias), least, most, 0, &dense))
	if err != nil {
		return err
	}
	n.operators = append(n.operators, dense)
	if err := xnnError(C.xnn_setup_fully_connected_nc_f32(dense, 1, in, out, nil)); err != nil {
		return err
	}

	var status C.enum_xnn_status
	switch l.activation {
	case "Elu":
		if status = C.xnn_create_elu_nc_f32(outputs, outputs, outputs, alpha, 0, &activation); status == 0 {
			status = C.xnn_setup_elu_nc_f32(activation, 1, out, out, nil)
		}
	case "LeakyRelu":
		if status = C.xnn_create_leaky_relu_nc_f32(outputs, outputs, outputs, alpha, 0, &activation); status == 0 {
			status = C.xnn_setup_leaky_relu_nc_f32(activation, 1, out, out, nil)
		}
	case "Sigmoid":
		if status = C.xnn_create_sigmoid_nc_f32(outputs, outputs, outputs, 0, &activation); status == 0 {
			status = C.xnn_setup_sigmoid_nc_f32(activation, 1, out, out, nil)
		}
	}
	if activation != nil {
		n.operators = append(n.operators, activation)
	}
	return xnnError(status)
}

func (n *xnnNetwork) newBuffer(size int) []float32 {
	// The kernels may read a little past the end.
	memory := C.calloc(C.size_t(4*size+C.XNN_EXTRA_BYTES), 1)
	n.buffers = append(n.buffers, unsafe.Slice((*float32)(memory), size))
	return n.output()
}

func (n *xnnNetwork) output() []float32 { return n.buffers[len(n.buffers)-1] }

func (n *xnnNetwork) run() { C.run_all(&n.operators[0], C.size_t(len(n.operators))) }

func (n *xnnNetwork) close() {
	for _, operator := range n.operators {
		C.xnn_delete_operator(operator)
	}
	for _, buffer := range n.buffers {
		C.free(unsafe.Pointer(&buffer[0]))
	}
}

func first(values []float32) *C.float { return (*C.float)(unsafe.Pointer(&values[0])) }

func xnnError(status C.enum_xnn_status) error {
	switch status {
	case C.xnn_status_success:
		return nil
	case C.xnn_status_unsupported_hardware:
		return errors.New("XNNPACK does not support this CPU")
	}
	return fmt.Errorf("XNNPACK failed with status %d", status)
}
