// Package onnxtest writes small ONNX files for tests. It checks nothing, so it can write bad ones too.
package onnxtest

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// Element types.
const (
	Float = onnxwrite.Float
	Int64 = onnxwrite.Int64
	Bool  = onnxwrite.Bool
)

// The parts of a model, for tests that put one together themselves.
type (
	Attrs   = onnxwrite.Attrs
	Message = onnxwrite.Message
)

// The makers of those parts.
var (
	Tensor    = onnxwrite.Tensor
	Node      = onnxwrite.Node
	Attribute = onnxwrite.Attribute
)

// Graph is a model under construction.
type Graph struct{ onnxwrite.Builder }

// New starts a model of opset 18.
func New() *Graph { return &Graph{onnxwrite.Builder{Opset: 18, Producer: "onnxtest", Name: "test"}} }

// Output makes a value an output of the given name, and declares no shape.
func (g *Graph) Output(name, value string) *Graph {
	g.Rename(name, value)
	const graphOutput, valueName = 12, 1 // field numbers of onnx.proto
	g.Graph = g.Graph.Bytes(graphOutput, Message{}.Text(valueName, name))
	return g
}

// Metadata adds a key and its value.
func (g *Graph) Metadata(key, value string) *Graph {
	g.Builder.Metadata(key, value)
	return g
}

// FS is a file system that holds the file under name.
func (g *Graph) FS(name string) fstest.MapFS { return fstest.MapFS{name: {Data: g.Bytes()}} }

// Write saves the file as policy.onnx in a new temporary folder, and returns its path.
func (g *Graph) Write(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.onnx")
	if err := os.WriteFile(path, g.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
