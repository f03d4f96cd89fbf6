package mcap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

var (
	// ErrNotMCAP means that the file does not begin with Magic.
	ErrNotMCAP = errors.New("it is not an MCAP file")
	// ErrCut takes the place of io.EOF in a file that was never closed.
	ErrCut = errors.New("the file is cut off")
	// ErrCompressed means that another program wrote, or rewrote, the file.
	ErrCompressed = errors.New("its chunks are compressed, which Trot never does; use the file as it was recorded")
)

// Damage is a place where the file is not as it was written. Reading goes on from the next chunk.
type Damage struct {
	Offset int64
	What   string
}

func (d *Damage) Error() string { return fmt.Sprintf("damaged at byte %d: %s", d.Offset, d.What) }

// Record is a message or, if Channel is 0, an attachment.
type Record struct {
	Channel uint16
	Name    string // an attachment's
	// Data of a message lasts until the next call of Next; that of an attachment is the caller's.
	Data   []byte
	Offset int64
	// Unchecked marks a message of a chunk that is cut off, whose checksum therefore says nothing.
	Unchecked bool
}

// Reader reads a file from its start, in the memory of one chunk. It needs no index, but checks the one there is.
type Reader struct {
	// Library names the program that wrote the file, once Next has been called.
	Library string

	file         io.ReaderAt
	size, offset int64
	closed       bool   // the file ends with Magic
	sum          uint32 // of all before offset
	damaged      bool   // sum has holes
	err          error  // the end

	buffer, chunk []byte // chunk is the last one's records
	chunkOffset   int64
	next          int // in chunk
	unchecked     bool
}

// NewReader reads the first size bytes of file.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{file: file, size: size}
	start := r.peek(0, len(Magic))
	if r.err == nil && string(start) != Magic {
		r.err = ErrNotMCAP
		if len(start) > 0 && Magic[:len(start)] == string(start) {
			r.err = ErrCut
		}
	}
	r.offset = int64(len(Magic))
	r.sum = checksum(0, start)
	r.closed = size > r.offset && string(r.peek(size-r.offset, len(Magic))) == Magic
	r.dropZeroTail()
	return r, r.err
}

// dropZeroTail ignores the zeros that some file systems leave for data lost in a power cut.
func (r *Reader) dropZeroTail() {
	const block, natural = 4096, 8 // no whole record that matters ends in more zeros than that
	end := r.size
	for end > 0 && r.err == nil {
		from := max(end-block, 0)
		kept := len(bytes.TrimRight(r.peek(from, int(end-from)), "\x00"))
		end = from + int64(kept)
		if kept > 0 {
			break
		}
	}
	if r.size-end > natural {
		r.size = end
	}
}

// Offset is how many bytes have been read.
func (r *Reader) Offset() int64 { return r.offset }

// peek returns n bytes, or as many as the file has. They last until the next call.
func (r *Reader) peek(offset int64, n int) []byte {
	r.buffer = r.readInto(r.buffer, offset, n)
	return r.buffer
}

func (r *Reader) readInto(b []byte, offset int64, n int) []byte {
	n = int(max(min(int64(n), r.size-offset), 0))
	b = slices.Grow(b[:0], n)[:n]
	if got, err := r.file.ReadAt(b, offset); got < n {
		b = b[:got]
		r.err = err
		if errors.Is(err, io.EOF) {
			r.err = ErrCut // it has shrunk
		}
	}
	return b
}

// Next returns the next record. After a *Damage it may be called again; any other error is the last.
func (r *Reader) Next() (Record, error) {
	for {
		if record, ok := r.nextMessage(); ok {
			return record, nil
		}
		if r.err != nil {
			return Record{}, r.err
		}
		start := r.offset
		record, problem := r.nextRecord()
		switch {
		case problem != "" && (r.err == nil || errors.Is(r.err, io.EOF)):
			r.damaged = true
			r.chunk = r.chunk[:0]
			if r.err == nil {
				r.findChunk(start + 1)
			}
			return Record{}, &Damage{start, problem}
		case record.Data != nil:
			return record, nil
		}
	}
}

// inner splits the first record off a chunk's content. whole is false if it is not all there.
func inner(b []byte) (record []byte, whole bool) {
	if len(b) < prefixSize || le.Uint64(b[1:]) > uint64(len(b)-prefixSize) {
		return nil, false
	}
	return b[:prefixSize+le.Uint64(b[1:])], true
}

func isMessage(record []byte) bool { return len(record) >= messageHead && record[0] == opMessage }

func messageChannel(record []byte) uint16 { return le.Uint16(record[prefixSize:]) }

// messageTime follows the channel and the sequence number.
func messageTime(record []byte) uint64 { return le.Uint64(record[prefixSize+2+4:]) }

func (r *Reader) nextMessage() (Record, bool) {
	for r.next < len(r.chunk) {
		record, whole := inner(r.chunk[r.next:])
		if !whole {
			break
		}
		offset := r.chunkOffset + int64(r.next)
		r.next += len(record)
		if isMessage(record) && messageChannel(record) != 0 {
			return Record{
				Channel:   messageChannel(record),
				Data:      record[messageHead:],
				Offset:    offset,
				Unchecked: r.unchecked,
			}, true
		}
	}
	r.next = len(r.chunk)
	return Record{}, false
}

// findChunk moves to the next place where a chunk's three lengths agree.
func (r *Reader) findChunk(from int64) {
	const block = 64 << 10
	for ; from < r.size && r.err == nil; from += block {
		b := r.peek(from, block+chunkHead)
		for i := 0; i+chunkHead <= len(b); i++ {
			if _, ok := chunkSize(b[i:]); ok {
				r.offset = from + int64(i)
				return
			}
		}
	}
	if r.err == nil {
		r.offset, r.err = r.size, ErrCut
		if r.closed {
			r.err = io.EOF
		}
	}
}
