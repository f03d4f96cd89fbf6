// Package snapshot saves and restores the controller's state. One function per
// type lists its fields to a Codec, so the two directions cannot disagree.
package snapshot

import (
	"encoding/binary"
	"errors"
	"math"
)

// Codec appends the fields that it is shown to Bytes or, when Restoring, sets them from Bytes.
type Codec struct {
	Bytes     []byte
	Restoring bool
	bad       bool // the bytes ran out, or a value was out of its range
	ended     bool // an older snapshot has run out where Added allows it
}

// Err reports, after restoring, whether the bytes fitted the fields exactly.
func (c *Codec) Err() error {
	if c.bad || len(c.Bytes) != 0 {
		return errors.New("the snapshot is damaged, or is of another configuration")
	}
	return nil
}

// Added stands before fields that an earlier release did not have, which therefore come last.
// A snapshot may end here. Every later field is then restored to zero, which must be a sound value.
func (c *Codec) Added() {
	c.ended = c.Restoring && len(c.Bytes) == 0
}

// take removes the next n bytes. If there are too few, it returns zeros, enough for any number.
func (c *Codec) take(n int) []byte {
	if n > len(c.Bytes) {
		c.bad = c.bad || !c.ended
		return make([]byte, 8)
	}
	b := c.Bytes[:n]
	c.Bytes = c.Bytes[n:]
	return b
}

// word saves v and returns it, or returns the value that is restored in its place.
func (c *Codec) word(v uint64) uint64 {
	if c.Restoring {
		return binary.LittleEndian.Uint64(c.take(8))
	}
	c.Bytes = binary.LittleEndian.AppendUint64(c.Bytes, v)
	return v
}

// Int visits any whole number.
func Int[T ~int | ~int64 | ~uint8 | ~uint64](c *Codec, values ...*T) {
	for _, v := range values {
		*v = T(c.word(uint64(*v)))
	}
}

// Below visits a number that indexes something, and refuses one outside [0, limit).
func Below[T ~int | ~int64 | ~uint8](c *Codec, v *T, limit T) {
	Int(c, v)
	if *v < 0 || *v >= limit {
		*v, c.bad = 0, true
	}
}

// Bool visits flags.
func (c *Codec) Bool(values ...*bool) {
	for _, v := range values {
		var w uint64
		if *v {
			w = 1
		}
		*v = c.word(w) != 0
	}
}

// Float visits single numbers.
func (c *Codec) Float(values ...*float32) {
	for _, v := range values {
		if c.Restoring {
			*v = math.Float32frombits(binary.LittleEndian.Uint32(c.take(4)))
		} else {
			c.Bytes = binary.LittleEndian.AppendUint32(c.Bytes, math.Float32bits(*v))
		}
	}
}

// Floats visits slices, whose lengths the configuration fixes.
func (c *Codec) Floats(slices ...[]float32) {
	for _, s := range slices {
		for i := range s {
			c.Float(&s[i])
		}
	}
}

// Text visits a string. Only restoring allocates.
func (c *Codec) Text(v *string) {
	n := len(*v)
	Below(c, &n, math.MaxInt32)
	if c.Restoring {
		*v = string(c.take(n))
	} else {
		c.Bytes = append(c.Bytes, *v...)
	}
}
