package main

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"path"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields of onnx.proto that a plain network needs.
const (
	modelGraph                                   = 7
	graphNode, graphInitializer                  = 1, 5
	nodeInput, nodeOutput, nodeOp, nodeAttribute = 1, 2, 4, 5
	attributeName, attributeFloat, attributeInt  = 1, 2, 3
	tensorDims, tensorType, tensorFloats         = 1, 2, 4
	tensorName, tensorRaw, tensorExternal        = 8, 9, 13
	entryKey, entryValue                         = 1, 2
	typeFloat32                                  = 1
)

// message holds the encoded values of each field of a protobuf message. Trot has loaded the file, so it is sound.
type message map[protowire.Number][][]byte

func parse(b []byte) message {
	m := message{}
	for len(b) > 0 {
		field, kind, size := protowire.ConsumeField(b)
		if size < 0 {
			break
		}
		_, _, tag := protowire.ConsumeTag(b)
		value := b[tag:size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[field], b = append(m[field], value), b[size:]
	}
	return m
}

// bytes joins a field's values, which makes a packed list and an unpacked one alike.
func (m message) bytes(field protowire.Number) (joined []byte) {
	for _, value := range m[field] {
		joined = append(joined, value...)
	}
	return joined
}

func (m message) text(field protowire.Number) string { return string(m.bytes(field)) }

func (m message) ints(field protowire.Number) (values []int) {
	for b := m.bytes(field); len(b) > 0; {
		v, size := protowire.ConsumeVarint(b)
		if size < 0 {
			break
		}
		values, b = append(values, int(v)), b[size:]
	}
	return values
}

func floats(b []byte) (values []float32) {
	for ; len(b) >= 4; b = b[4:] {
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(b)))
	}
	return values
}

// attribute is a node's number of that name, or usual if it has none.
func attribute(node message, name string, usual float32) float32 {
	for _, encoded := range node[nodeAttribute] {
		a := parse(encoded)
		if a.text(attributeName) != name {
			continue
		}
		if f := floats(a.bytes(attributeFloat)); f != nil {
			return f[0]
		}
		if i := a.ints(attributeInt); i != nil {
			return float32(i[0])
		}
		return 0
	}
	return usual
}

type tensor struct {
	dims   []int
	values []float32
}

// initializers reads a graph's float32 constants, by name. Their external data is in folder.
func initializers(graph message, folder fs.FS) (map[string]tensor, error) {
	tensors := map[string]tensor{}
	for _, encoded := range graph[graphInitializer] {
		t := parse(encoded)
		if kind := t.ints(tensorType); len(kind) != 1 || kind[0] != typeFloat32 {
			continue
		}
		dims, size := t.ints(tensorDims), 4
		for _, n := range dims {
			size *= n
		}
		data := append(t.bytes(tensorRaw), t.bytes(tensorFloats)...)
		if t[tensorExternal] != nil {
			var err error
			if data, err = external(t, folder); err != nil {
				return nil, err
			}
		}
		if len(data) < size {
			return nil, errors.New("a tensor is shorter than its shape")
		}
		tensors[t.text(tensorName)] = tensor{dims, floats(data[:size])}
	}
	return tensors, nil
}

// external returns a tensor's file from its offset on.
func external(t message, folder fs.FS) ([]byte, error) {
	entries := map[string]string{}
	for _, encoded := range t[tensorExternal] {
		entry := parse(encoded)
		entries[entry.text(entryKey)] = entry.text(entryValue)
	}
	data, err := fs.ReadFile(folder, path.Clean(entries["location"]))
	offset, _ := strconv.Atoi(entries["offset"]) // 0 if there is none
	return data[min(offset, len(data)):], err
}
