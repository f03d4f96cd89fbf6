package npz

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/x448/float16"
)

// decoder gives the size and the conversion of one value of a NumPy type such as "<f4".
func decoder(dtype string) (size int, decode func([]byte) float32, err error) {
	var order binary.ByteOrder = binary.LittleEndian
	if strings.HasPrefix(dtype, ">") {
		order = binary.BigEndian
	}
	code := strings.TrimLeft(dtype, "<>|=")
	decode = map[string]func([]byte) float32{
		"f2": func(b []byte) float32 { return float16.Frombits(order.Uint16(b)).Float32() },
		"f4": func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) },
		"f8": func(b []byte) float32 { return float32(math.Float64frombits(order.Uint64(b))) },
		"i1": func(b []byte) float32 { return float32(int8(b[0])) },
		"i2": func(b []byte) float32 { return float32(int16(order.Uint16(b))) },
		"i4": func(b []byte) float32 { return float32(int32(order.Uint32(b))) },
		"i8": func(b []byte) float32 { return float32(int64(order.Uint64(b))) },
		"b1": func(b []byte) float32 { return float32(min(b[0], 1)) },
		"u1": func(b []byte) float32 { return float32(b[0]) },
		"u2": func(b []byte) float32 { return float32(order.Uint16(b)) },
		"u4": func(b []byte) float32 { return float32(order.Uint32(b)) },
		"u8": func(b []byte) float32 { return float32(order.Uint64(b)) },
	}[code]
	if decode == nil {
		return 0, nil, fmt.Errorf(
			"its dtype is %.40q; expected floats, integers or booleans, as from astype(numpy.float32)", dtype)
	}
	return int(code[1] - '0'), decode, nil
}
