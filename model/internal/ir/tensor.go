package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Type is an ONNX element type. Whatever the type, values are held as float32.
type Type int32

// The element types, by their numbers in the file format.
const (
	Float    Type = 1
	Uint8    Type = 2
	Int8     Type = 3
	Uint16   Type = 4
	Int16    Type = 5
	Int32    Type = 6
	Int64    Type = 7
	String   Type = 8
	Bool     Type = 9
	Float16  Type = 10
	Double   Type = 11
	Uint32   Type = 12
	Uint64   Type = 13
	BFloat16 Type = 16
)

var types = map[Type]struct {
	name  string
	bytes int
}{
	Float: {"float32", 4}, Float16: {"float16", 2}, BFloat16: {"bfloat16", 2}, Double: {"float64", 8},
	Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8},
	Bool: {"bool", 1}, String: {"string", 0},
}

func (t Type) String() string {
	if info, ok := types[t]; ok {
		return info.name
	}
	return fmt.Sprintf("ONNX type %d", int32(t))
}

// Bytes is the size of an element in a file, or 0 for a type that is not supported.
func (t Type) Bytes() int { return types[t].bytes }

// IsFloat reports whether the type holds fractions.
func (t Type) IsFloat() bool { return t == Float || t == Double || t.IsHalf() }

// IsHalf reports whether the type is a float of 16 bits.
func (t Type) IsHalf() bool { return t == Float16 || t == BFloat16 }

// IsSigned reports whether the type is a signed integer.
func (t Type) IsSigned() bool { return t == Int8 || t == Int16 || t == Int32 || t == Int64 }

// Tensor is a constant. One of an unsupported type has no data, which matters only if it is used.
type Tensor struct {
	Type  Type
	Shape Shape
	Data  []float32
}

// Shape is the length of each axis.
type Shape []int

// Len is the number of elements of a shape that passed Check.
func (s Shape) Len() int {
	n := 1
	for _, d := range s {
		n *= d
	}
	return n
}

// Check tells whether the shape is within the limits. The axes of an empty tensor are bounded
// too, so that no product of some of them can overflow.
func (s Shape) Check() error {
	if len(s) > MaxRank {
		return fmt.Errorf("a tensor of %d axes is over the limit of %d", len(s), MaxRank)
	}
	n := int64(1)
	for _, d := range s {
		if d < 0 {
			return fmt.Errorf("shape %v has a negative size", s)
		}
		n *= int64(min(max(d, 1), MaxElements+1))
		if n > MaxElements {
			return fmt.Errorf("shape %v is over the size limit of %d MiB", s, MaxWorkBytes>>20)
		}
	}
	if len(s) > 0 && slices.Max(s) > MaxExact {
		return fmt.Errorf("shape %v is over the size limit of %d along one axis", s, MaxExact)
	}
	return nil
}

// Strides is the distance between neighbours along each axis.
func (s Shape) Strides() []int {
	strides := make([]int, len(s))
	for i, n := len(s)-1, 1; i >= 0; i-- {
		strides[i] = n
		n *= s[i]
	}
	return strides
}

// With is a copy with one axis changed.
func (s Shape) With(axis, size int) Shape {
	s = slices.Clone(s)
	s[axis] = size
	return s
}

// Position is the index along each axis of the i-th element.
func (s Shape) Position(i int) Shape {
	at := make(Shape, len(s))
	for axis := len(s) - 1; axis >= 0; axis-- {
		at[axis], i = i%s[axis], i/s[axis]
	}
	return at
}

func (s Shape) String() string { return strings.ReplaceAll(fmt.Sprint([]int(s)), " ", ",") }

// Size makes an int of a size from a file. What does not fit stays over every limit.
func Size(n int64) int { return int(max(-1<<30, min(n, 1<<30))) }
