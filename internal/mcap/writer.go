package mcap

import (
	"fmt"
	"io"
)

// chunkTarget is the size at which a chunk is written without being asked for.
const chunkTarget = 128 << 10

// Channel is a topic of CDR messages. Its ID is its place in the Writer's list, from 1.
type Channel struct {
	Topic string
	// Type names the message, as in "pkg/msg/Name", and Schema defines it in ros2msg syntax.
	Type, Schema string
}

// Writer writes one file. Once its buffers have grown, messages allocate only the index,
// and with a Scratch not even that. After an error, every call returns that error.
type Writer struct {
	// Scratch, if set, holds the index until the end, so that memory stays flat however long the file gets.
	Scratch interface {
		io.ReaderAt
		io.WriterAt
	}

	w        io.Writer
	err      error
	offset   uint64
	sum      uint32
	channels []Channel

	chunk       fields   // its head is filled in last
	indexes     []fields // of the open chunk, by channel
	first, last uint64   // times in the open chunk
	pending     int      // messages in it
	summary
}

// NewWriter begins a file. library names the program that writes it.
func NewWriter(w io.Writer, library string, channels []Channel) *Writer {
	m := &Writer{
		w:        w,
		channels: channels,
		chunk:    make(fields, chunkHead, 2*chunkTarget),
		indexes:  make([]fields, len(channels)),
		summary:  summary{counts: make([]uint64, len(channels))},
	}
	m.write(fields(Magic).record(opHeader, fields{}.text("ros2").text(library)))
	// In the first chunk, a checksum covers them even if the file is never closed.
	m.chunk = append(m.chunk, m.schemaRecords()...)
	m.chunk = append(m.chunk, m.channelRecords()...)
	return m
}

func (w *Writer) write(b []byte) {
	if w.err == nil {
		_, w.err = w.w.Write(b)
		w.offset += uint64(len(b))
		w.sum = checksum(w.sum, b)
	}
}

// Attach stores a file of size bytes.
func (w *Writer) Attach(name, mediaType string, time uint64, size int64, content io.Reader) error {
	if size > MaxAttachment {
		return fmt.Errorf("%s has %d bytes; the limit is %d", name, size, MaxAttachment)
	}
	_ = w.Flush() // the error sticks
	start := w.offset
	head := fields{}.u64(time).u64(time).text(name).text(mediaType).u64(uint64(size))
	w.write(append(fields{}.prefix(opAttachment, int64(len(head))+size+4), head...))

	sum := checksum(0, head)
	buffer := make([]byte, min(size, 32<<10))
	for left := size; left > 0 && w.err == nil; left -= int64(len(buffer)) {
		part := buffer[:min(left, int64(len(buffer)))]
		if _, err := io.ReadFull(content, part); err != nil {
			w.err = fmt.Errorf("reading %s: %w", name, err)
		}
		w.write(part)
		sum = checksum(sum, part)
	}
	w.write(fields{}.u32(sum))

	// The index has the record's place and length, and then what its head has, in another order.
	index := fields{}.u64(start).u64(w.offset - start)
	index = index.u64(time).u64(time).u64(uint64(size)).text(name).text(mediaType)
	w.attachments = append(w.attachments, index)
	return w.err
}

// Message adds a message to the open chunk. time is in nanoseconds since 1970, and must not go back.
func (w *Writer) Message(channel uint16, time uint64, data []byte) error {
	if w.err == nil && len(w.chunk)+messageHead+len(data) > MaxChunk {
		w.err = fmt.Errorf("a message has %d bytes; the limit is %d", len(data), MaxChunk-chunkTarget)
	}
	if w.err != nil {
		return w.err
	}
	w.pending++
	if w.pending == 1 {
		w.first = time
	}
	w.last = time

	i := channel - 1
	w.indexes[i] = w.indexes[i].u64(time).u64(uint64(len(w.chunk) - chunkHead))
	w.chunk = w.chunk.prefix(opMessage, int64(messageHead-prefixSize+len(data)))
	w.chunk = w.chunk.u16(channel).u32(uint32(w.counts[i])).u64(time).u64(time)
	w.chunk = append(w.chunk, data...)
	w.counts[i]++
	if len(w.chunk) >= chunkTarget {
		return w.Flush()
	}
	return nil
}

// Flush writes the open chunk and its indexes, in one Write.
func (w *Writer) Flush() error {
	if w.pending == 0 {
		return w.err
	}
	size := len(w.chunk) - chunkHead
	// This fills in the room that was left for the head.
	w.chunk[:0].prefix(opChunk, int64(len(w.chunk)-prefixSize)).u64(w.first).u64(w.last).
		u64(uint64(size)).u32(checksum(0, w.chunk[chunkHead:])).text("").u64(uint64(size))
	w.noteChunk(size)
	for i, index := range w.indexes {
		if len(index) > 0 {
			w.chunk = w.chunk.prefix(opMessageIndex, int64(indexHead-prefixSize+len(index)))
			w.chunk = w.chunk.u16(uint16(i + 1)).u32(uint32(len(index)))
			w.chunk = append(w.chunk, index...)
			w.indexes[i] = index[:0]
		}
	}
	w.write(w.chunk)
	w.chunk = w.chunk[:chunkHead]
	w.pending = 0
	return w.err
}

// Close ends the file with its summary. It does not close the underlying writer.
func (w *Writer) Close() error {
	_ = w.Flush() // the error sticks
	w.write(fields{}.record(opDataEnd, fields{}.u32(w.sum)))
	w.writeSummary()
	return w.err
}
