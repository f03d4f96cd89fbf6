//go:build linux

package socket

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/trotrt/trot/internal/runtime/perception"
)

// valueRoom is what one value adds to the longest line: a number, a comma and a space.
const valueRoom = maxNumber + 2

// externals takes the values of a run's external terms.
type externals struct {
	inputs []perception.Input
	// The room for the largest.
	values []float32
	pixels []byte

	unknown   *refusal
	wrongSize []*refusal // for each input
}

var (
	wantValues = refuse(`expected {"op":"external","name":"NAME","value":[NUMBER,...]}, ` +
		`or "encoding" and "data" in place of "value"`)
	wantEncoding = refuse("encoding must be %s", perception.EncodingNames)
	wantBase64   = refuse("data must be standard base64, with its padding and no line breaks")
)

func newExternals(inputs []perception.Input) *externals {
	e := &externals{inputs: inputs}
	names := []string{}
	largest := 0
	for _, in := range inputs {
		names = append(names, in.Name)
		largest = max(largest, in.Size)
		e.wrongSize = append(e.wrongSize, refuse("external term %q takes %d values", in.Name, in.Size))
	}
	e.values = make([]float32, largest)
	e.pixels = make([]byte, perception.MaxPixelSize*largest)
	e.unknown = refuse("there is no external term of that name; this run has %q", names)
	return e
}

// lineLimit is the most bytes in a line, with its newline.
func (e *externals) lineLimit() int { return maxLine + valueRoom*len(e.values) }

// decode returns the term that a request is for, and its values, which last until the next request.
func (e *externals) decode(r *request) (name string, values []float32, why *refusal) {
	// A request has either a list of values, or data with its encoding.
	packed, listed := r.data != nil, r.count > 0
	if r.name == nil || packed == listed || packed != (r.encoding != nil) {
		return "", nil, wantValues
	}
	i := slices.IndexFunc(e.inputs, func(in perception.Input) bool { return in.Name == string(r.name) })
	if i < 0 {
		return "", nil, e.unknown
	}
	values = e.values[:e.inputs[i].Size]
	switch {
	case packed:
		why = e.unpack(r, values, e.wrongSize[i])
	case r.count != len(values):
		why = e.wrongSize[i]
	}
	return e.inputs[i].Name, values, why
}

func (e *externals) unpack(r *request, values []float32, wrongSize *refusal) *refusal {
	encoding, known := perception.FindEncoding(r.encoding)
	if !known {
		return wantEncoding
	}
	// Decode would allocate its error, so it gets nothing that it could refuse.
	digits := bytes.TrimRight(r.data, "=")
	if len(r.data)%4 != 0 || len(r.data)-len(digits) > 2 || slices.ContainsFunc(digits, notBase64) {
		return wantBase64
	}
	if base64.RawStdEncoding.DecodedLen(len(digits)) != encoding.Size*len(values) {
		return wrongSize
	}
	_, _ = base64.RawStdEncoding.Decode(e.pixels, digits)
	encoding.Decode(values, e.pixels, binary.LittleEndian)
	return nil
}

func notBase64(c byte) bool {
	letter := c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z'
	return !letter && (c < '0' || c > '9') && c != '+' && c != '/'
}

// describe lists the terms for the status.
func (e *externals) describe() []External {
	all := []External{}
	for _, in := range e.inputs {
		all = append(all, External{
			Name: in.Name, Size: in.Size, MaxAge: in.MaxAge.Seconds(), Grid: in.Grid, Image: in.Image,
		})
	}
	return all
}
