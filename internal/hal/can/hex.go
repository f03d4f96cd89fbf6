package can

import "encoding/hex"

const (
	upperDigits = "0123456789ABCDEF"
	lowerDigits = "0123456789abcdef"
)

func appendNumber(dst []byte, v uint32, width int, digits string) []byte {
	for shift := 4 * (width - 1); shift >= 0; shift -= 4 {
		dst = append(dst, digits[v>>shift&15])
	}
	return dst
}

func appendData(dst, data []byte) []byte {
	for _, b := range data {
		dst = append(dst, upperDigits[b>>4], upperDigits[b&15])
	}
	return dst
}

// parseNumber reads one to eight digits.
func parseNumber(text []byte) (v uint32, ok bool) {
	if len(text) == 0 || len(text) > 8 {
		return 0, false
	}
	for _, c := range text {
		digit, ok := parseDigit(c)
		if !ok {
			return 0, false
		}
		v = v<<4 | uint32(digit)
	}
	return v, true
}

func parseDigit(c byte) (byte, bool) {
	lower := c | 0x20
	switch {
	case c >= '0' && c <= '9':
		return c - '0', true
	case lower >= 'a' && lower <= 'f':
		return lower - 'a' + 10, true
	}
	return 0, false
}

// parseData fills in the frame's data and size.
func (f *Frame) parseData(text []byte) bool {
	if len(text) > 2*MaxSize {
		return false
	}
	n, err := hex.Decode(f.Data[:], text)
	f.Size = n
	return err == nil
}
