package npz

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// Write writes a whole archive of float32 arrays.
func Write(w io.Writer, arrays ...Array) error {
	archive := NewWriter(w)
	for _, a := range arrays {
		if err := Begin[float32](archive, a.Name, a.Shape...); err != nil {
			return err
		}
		if err := Append(archive, a.Data...); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Writer streams arrays that need not fit in memory, one after another: Begin
// each, then Append its values. The same arrays always give the same bytes.
type Writer struct {
	archive *zip.Writer
	names   map[string]bool

	// The array being written.
	member      io.Writer
	name, dtype string
	missing     int64 // the values that it still needs
}

// Number is a type that an array can be written in.
type Number interface {
	float32 | float64 | int64 | uint8
}

func dtypeOf[T Number]() string {
	switch any(T(0)).(type) {
	case float32:
		return "<f4"
	case float64:
		return "<f8"
	case int64:
		return "<i8"
	default:
		return "|u1"
	}
}

// NewWriter starts an archive.
func NewWriter(w io.Writer) *Writer {
	return &Writer{archive: zip.NewWriter(w), names: map[string]bool{}}
}

// Begin starts the next array.
func Begin[T Number](w *Writer, name string, shape ...int) (err error) {
	if err := w.complete(); err != nil {
		return err
	}
	if w.names[name] {
		return fmt.Errorf("two arrays are named %q", name)
	}
	w.names[name] = true
	w.name = name
	w.dtype = dtypeOf[T]()
	w.missing = 1
	var dims string
	for _, n := range shape {
		dims += fmt.Sprintf("%d,", n)
		w.missing *= int64(n)
	}
	w.member, err = w.archive.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
	if err != nil {
		return err
	}

	// npyio's writer takes the shape from a Go value, so it can neither stream nor name one.
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", w.dtype, dims)
	// Spaces and a newline pad it, so that with the 10 bytes before it the data begins at a multiple of 64.
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	prefix := binary.LittleEndian.AppendUint16(append(npy.Magic[:], 1, 0), uint16(len(header)))
	_, err = w.member.Write(append(prefix, header...))
	return err
}

// Append adds values to the current array, in row-major order.
func Append[T Number](w *Writer, values ...T) error {
	w.missing -= int64(len(values))
	if w.missing < 0 || w.dtype != dtypeOf[T]() {
		return fmt.Errorf("array %q was given too many values, or values of another type", w.name)
	}
	for chunk := range slices.Chunk(values, chunkValues) {
		if err := binary.Write(w.member, binary.LittleEndian, chunk); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) complete() error {
	if w.missing != 0 {
		return fmt.Errorf("array %q is %d values short of its shape", w.name, w.missing)
	}
	return nil
}

// Close ends the archive. It does not close the underlying writer.
func (w *Writer) Close() error {
	if err := w.complete(); err != nil {
		return err
	}
	return w.archive.Close()
}
