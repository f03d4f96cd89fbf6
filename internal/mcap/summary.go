package mcap

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// summary is what a Writer remembers for the end of the file.
type summary struct {
	counts      []uint64 // messages, by channel
	attachments []fields // the content of their index records
	// rows has a row of numbers for each chunk since the last that went to the Writer's Scratch.
	rows       fields
	spilled    int64
	chunks     uint32
	start, end uint64
}

// A row is these four, then the size of each channel's message index.
const (
	rowFirst = iota
	rowLast
	rowOffset
	rowSize
	rowIndexes
)

// spillAt is how many bytes of rows are kept in memory before they go to the Scratch.
const spillAt = 16 << 10

func (w *Writer) noteChunk(size int) {
	w.chunks++
	if w.chunks == 1 {
		w.start = w.first
	}
	w.end = w.last
	w.rows = w.rows.u64(w.first).u64(w.last).u64(w.offset).u64(uint64(size))
	for _, index := range w.indexes {
		w.rows = w.rows.u64(uint64(len(index)))
	}
	if w.Scratch != nil && len(w.rows) >= spillAt {
		// After a failure the rows stay in memory, and the log is none the worse.
		if _, err := w.Scratch.WriteAt(w.rows, w.spilled); err == nil {
			w.spilled += int64(len(w.rows))
			w.rows = w.rows[:0]
		}
	}
}

func (w *Writer) schemaRecords() (f fields) {
	for i, c := range w.channels {
		f = f.record(opSchema, fields{}.u16(uint16(i+1)).text(c.Type).text("ros2msg").text(c.Schema))
	}
	return f
}

func (w *Writer) channelRecords() (f fields) {
	for i, c := range w.channels {
		const qos = "offered_qos_profiles" // the ros2 profile asks for this key
		id := uint16(i + 1)                // of the channel, and of its schema
		metadata := fields{}.text(qos).text("")
		f = f.record(opChannel, fields{}.u16(id).u16(id).text(c.Topic).text("cdr").text(string(metadata)))
	}
	return f
}

func (w *Writer) writeSummary() {
	w.sum = 0
	start := w.offset
	var offsets fields
	group := func(op byte, write func()) {
		from := w.offset
		write()
		if w.offset > from {
			offsets = offsets.record(opSummaryOffset, fields{op}.u64(from).u64(w.offset-from))
		}
	}
	group(opSchema, func() { w.write(w.schemaRecords()) })
	group(opChannel, func() { w.write(w.channelRecords()) })
	group(opStatistics, func() { w.write(w.statistics()) })
	group(opChunkIndex, w.writeChunkIndexes)
	group(opAttachmentIndex, func() {
		for _, a := range w.attachments {
			w.write(fields{}.record(opAttachmentIndex, a))
		}
	})
	w.write(offsets.prefix(opFooter, footerSize-prefixSize).u64(start).u64(w.offset))
	w.write(append(fields{}.u32(w.sum), Magic...))
}

func (w *Writer) statistics() fields {
	var total uint64
	var counts fields
	for i, n := range w.counts {
		total += n
		counts = counts.u16(uint16(i + 1)).u64(n)
	}
	content := fields{}.u64(total).
		u16(uint16(len(w.channels))). // schemas
		u32(uint32(len(w.channels))).
		u32(uint32(len(w.attachments))).
		u32(0). // metadata records
		u32(w.chunks).
		u64(w.start).u64(w.end).
		text(string(counts))
	return fields{}.record(opStatistics, content)
}

func (w *Writer) writeChunkIndexes() {
	spilled := io.NewSectionReader(w.Scratch, 0, w.spilled)
	rows := bufio.NewReader(io.MultiReader(spilled, bytes.NewReader(w.rows)))
	row := make([]uint64, rowIndexes+len(w.channels))
	var out, content, places fields
	for range w.chunks {
		if w.err == nil {
			w.err = binary.Read(rows, binary.LittleEndian, row)
		}
		size := row[rowSize]
		end := row[rowOffset] + chunkHead + size

		// The chunk's message indexes follow it, one for each channel that has a message in it.
		at := end
		places = places[:0]
		for i := range w.channels {
			if n := row[rowIndexes+i]; n > 0 {
				places = places.u16(uint16(i + 1)).u64(at)
				at += indexHead + n
			}
		}

		content = content[:0].u64(row[rowFirst]).u64(row[rowLast]).u64(row[rowOffset]).u64(chunkHead + size)
		content = append(content.u32(uint32(len(places))), places...).u64(at - end)
		content = content.text("").u64(size).u64(size) // no compression, so its two sizes are equal
		out = out.record(opChunkIndex, content)
		if len(out) >= chunkTarget {
			w.write(out)
			out = out[:0]
		}
	}
	w.write(out)
}
