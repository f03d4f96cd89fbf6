package record

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"
)

// ring carries messages from the tick to the writer, with no lock between them.
type ring struct {
	bytes      []byte
	put, taken atomic.Uint64 // totals, in bytes
}

// An entry is a length, a channel and a time, then the message.
const entryHead = 4 + 2 + 8

func newRing(size int) *ring {
	r := &ring{bytes: make([]byte, size)}
	// Touch every page now, so that the tick takes no page fault.
	const smallestPage = 4096
	for i := 0; i < size; i += smallestPage {
		r.bytes[i] = 1
	}
	return r
}

// push reports whether there was room.
func (r *ring) push(channel uint16, elapsed time.Duration, message []byte) bool {
	at := r.put.Load()
	size := uint64(entryHead + len(message))
	if at+size-r.taken.Load() > uint64(len(r.bytes)) {
		return false
	}
	var head [entryHead]byte
	binary.LittleEndian.PutUint32(head[:], uint32(len(message)))
	binary.LittleEndian.PutUint16(head[4:], channel)
	binary.LittleEndian.PutUint64(head[6:], uint64(elapsed))
	r.write(at, head[:])
	r.write(at+entryHead, message)
	r.put.Store(at + size)
	return true
}

// pop takes the oldest message into buffer. The ring must not be empty.
func (r *ring) pop(buffer []byte) (channel uint16, elapsed time.Duration, message []byte) {
	at := r.taken.Load()
	var head [entryHead]byte
	r.read(at, head[:])
	n := int(binary.LittleEndian.Uint32(head[:]))
	message = slices.Grow(buffer[:0], n)[:n]
	r.read(at+entryHead, message)
	r.taken.Store(at + uint64(entryHead+n))
	return binary.LittleEndian.Uint16(head[4:]), time.Duration(binary.LittleEndian.Uint64(head[6:])), message
}

func (r *ring) empty() bool { return r.used() == 0 }

// used counts bytes.
func (r *ring) used() int64 { return int64(r.put.Load() - r.taken.Load()) }

// oldest is the time of the message that pop would take.
func (r *ring) oldest() time.Duration {
	var head [entryHead]byte
	r.read(r.taken.Load(), head[:])
	return time.Duration(binary.LittleEndian.Uint64(head[6:]))
}

func (r *ring) write(at uint64, b []byte) {
	n := copy(r.bytes[at%uint64(len(r.bytes)):], b)
	copy(r.bytes, b[n:])
}

func (r *ring) read(at uint64, b []byte) {
	n := copy(b, r.bytes[at%uint64(len(r.bytes)):])
	copy(b[n:], r.bytes)
}
