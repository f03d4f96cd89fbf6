// Package unitree holds what all of Unitree's robots have in common: the checksum and the remote.
package unitree

import (
	"encoding/binary"

	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/floats"
)

var crcTable = func() (table [256]uint32) {
	const polynomial = 0x04C11DB7
	for i := range table {
		crc := uint32(i) << 24
		for range 8 {
			crc = crc<<1 ^ polynomial*(crc>>31)
		}
		table[i] = crc
	}
	return table
}()

// CRC is taken over little-endian words, each from its top bit. Bytes after the last whole word are left out.
func CRC(p []byte) uint32 {
	crc := ^uint32(0)
	for ; len(p) >= 4; p = p[4:] {
		crc ^= binary.LittleEndian.Uint32(p)
		for range 4 {
			crc = crc<<8 ^ crcTable[crc>>24]
		}
	}
	return crc
}

// RemoteSize is the length of the remote's part of a state.
const RemoteSize = 40

// Offsets within it.
const keysAt, leftXAt, rightXAt, leftYAt = 2, 4, 8, 20

// The keys that mean something to us.
const (
	keyStart = 1 << 2
	keyL2    = 1 << 5
	keyA     = 1 << 8
	keyB     = 1 << 9
	keyUp    = 1 << 12
	keyRight = 1 << 13
	keyDown  = 1 << 14
)

// chords count only when held alone, since the robot's own controller has others that contain them. The stop counts
// whatever else is held.
var chords = [...]uint16{
	factory.NoButton: 0, factory.Stand: keyUp, factory.Walk: keyA, factory.Sit: keyDown,
	factory.Stop: keyL2 | keyB, factory.Clear: keyStart, factory.NextPolicy: keyRight, factory.OtherButtons: keyL2,
}

// ReadRemote takes RemoteSize bytes, which are all zero if there is no remote.
func ReadRemote(p []byte) factory.Remote {
	if [RemoteSize]byte(p) == [RemoteSize]byte{} {
		return factory.Remote{}
	}
	r := factory.Remote{Present: true, Held: factory.OtherButtons}
	sticks := [3]float32{floats.Get(p[leftYAt:]), -floats.Get(p[leftXAt:]), -floats.Get(p[rightXAt:])}
	for i, v := range sticks {
		if -2 < v && v < 2 { // anything else is no stick's position
			r.Sticks[i] = min(max(v, -1), 1)
		}
	}
	keys := binary.LittleEndian.Uint16(p[keysAt:])
	for button, chord := range chords {
		if keys == chord {
			r.Held = factory.Button(button)
		}
	}
	if stop := chords[factory.Stop]; keys&stop == stop {
		r.Held = factory.Stop
	}
	return r
}

// PutRemote is the reverse, for emulators.
func PutRemote(p []byte, r factory.Remote) {
	clear(p[:RemoteSize])
	if !r.Present {
		return
	}
	p[0], p[1] = 0x55, 0x51 // the remote's header
	binary.LittleEndian.PutUint16(p[keysAt:], chords[r.Held])
	floats.Put(p[leftYAt:], r.Sticks[0])
	floats.Put(p[leftXAt:], -r.Sticks[1])
	floats.Put(p[rightXAt:], -r.Sticks[2])
}
