// Package npz reads and writes NumPy's .npz archives of numeric arrays, as float32.
package npz

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// MaxValues is how many values one File will read in all: 512 MiB as float32.
const MaxValues = 1 << 27

const (
	maxHeader = 4000 // bytes; NumPy's own are about 128
	// chunkValues are converted at a time, which bounds the memory that is needed besides the array's.
	chunkValues = 4096
)

// Array is a named array in row-major order.
type Array struct {
	Name  string
	Shape []int
	Data  []float32
}

// File is an open archive. Arrays that nobody asks for are never parsed.
type File struct {
	path    string
	closer  io.Closer
	members map[string]*zip.File
	room    int // what is left of MaxValues
}

// Open reads the list of arrays in the file at path.
func Open(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errIrregular(path)
	}
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, errNotArchive(path)
	} else if err != nil {
		return nil, err
	}
	f := newFile(path, &archive.Reader)
	f.closer = archive
	return f, nil
}

func newFile(path string, archive *zip.Reader) *File {
	f := &File{path: path, members: map[string]*zip.File{}, room: MaxValues}
	for _, m := range archive.File {
		if name, ok := strings.CutSuffix(m.Name, ".npy"); ok {
			f.members[name] = m
		}
	}
	return f
}

// Close closes the file.
func (f *File) Close() error { return f.closer.Close() }

// Names lists the arrays, sorted.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.members)) }

// Has reports whether there is an array of that name.
func (f *File) Has(name string) bool { return f.members[name] != nil }

// Read converts an array of floats, integers or booleans to float32.
func (f *File) Read(name string) (Array, error) {
	if !f.Has(name) {
		names := f.Names()
		const mostShown = 20
		if len(names) > mostShown {
			names = append(names[:mostShown], "...")
		}
		return Array{}, fmt.Errorf("%s has no array %q; it has %q", f.path, name, names)
	}
	a, err := f.read(f.members[name])
	if err != nil {
		return Array{}, fmt.Errorf("%s: array %q: %w", f.path, name, err)
	}
	a.Name = name
	return a, nil
}

func (f *File) read(member *zip.File) (Array, error) {
	raw, err := member.Open()
	if err != nil {
		return Array{}, err
	}
	defer raw.Close()
	r := bufio.NewReader(raw)
	header, err := readHeader(r)
	if err != nil {
		return Array{}, err
	}
	size, decode, err := decoder(strings.Trim(header.Descr.Type, `'"`))
	if err != nil {
		return Array{}, err
	}

	shape := header.Descr.Shape
	count := 1
	for _, n := range shape {
		if n < 0 || n > 0 && count > f.room/n {
			return Array{}, fmt.Errorf("shape %v is impossible or over the limit of %d values from one file; "+
				"split the file", shape, MaxValues)
		}
		count *= n
	}
	f.room -= count

	// Memory grows with the data that is really there, not with what the header claims.
	var data []float32
	chunk := make([]byte, chunkValues*size)
	for len(data) < count {
		chunk = chunk[:min(chunkValues, count-len(data))*size]
		if _, err := io.ReadFull(r, chunk); err != nil {
			return Array{}, fmt.Errorf("the data is damaged, or too short for shape %v: %w", shape, err)
		}
		for value := range slices.Chunk(chunk, size) {
			data = append(data, decode(value))
		}
	}
	// Reaching the end checks the CRC.
	if _, err := r.ReadByte(); err == nil {
		return Array{}, fmt.Errorf("there is more data than shape %v holds", shape)
	} else if !errors.Is(err, io.EOF) {
		return Array{}, fmt.Errorf("the data is damaged: %w", err)
	}
	if header.Descr.Fortran {
		data = rowMajor(data, shape)
	}
	return Array{Shape: shape, Data: data}, nil
}

// readHeader guards npyio, which allocates whatever length a header declares and panics on some.
func readHeader(r *bufio.Reader) (header npy.Header, err error) {
	damaged := errors.New("its .npy header is damaged, or of a version after 2")
	// After the magic and the version comes the header's length, in 2 bytes for version 1 and in 4 after that.
	const atVersion, atLength = 6, 8
	start, err := r.Peek(atLength + 4)
	if err != nil || start[atVersion] != 1 && binary.LittleEndian.Uint32(start[atLength:]) > maxHeader {
		return header, damaged
	}
	defer func() {
		if recover() != nil {
			err = damaged
		}
	}()
	parsed, err := npy.NewReader(r)
	if err != nil {
		return header, damaged
	}
	return parsed.Header, nil
}

// rowMajor reorders column-major data.
func rowMajor(data []float32, shape []int) []float32 {
	out := make([]float32, len(data))
	for i, v := range data {
		at, rest := 0, i
		for _, n := range shape {
			at, rest = at*n+rest%n, rest/n
		}
		out[at] = v
	}
	return out
}
