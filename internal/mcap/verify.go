package mcap

import (
	"io"
	"math"
)

// maxHead bounds the part of a record that says how long the rest is.
const maxHead = 8 << 10

const badLengths = "a record's lengths disagree"

// nextRecord reads and checks one record outside chunks. problem is "" unless it is damaged.
// Wherever a record states its length twice, the two are compared before either is trusted:
// a wrong length must not pass for a file that is cut off.
func (r *Reader) nextRecord() (record Record, problem string) {
	head := r.peek(r.offset, chunkHead)
	if len(head) < prefixSize {
		return record, r.cut()
	}
	op, length := head[0], le.Uint64(head[1:])
	switch {
	case op == opChunk && length >= chunkHead-prefixSize:
		return record, r.readChunk(head)
	case op == opMessageIndex && length >= indexHead-prefixSize:
		return record, r.readIndex(head, length)
	case op == opAttachment:
		return r.readAttachment(length)
	case op == opDataEnd && length == 4:
		return record, r.readEnd(head)
	case op == opHeader && length <= maxHead && r.offset == int64(len(Magic)):
		return record, r.readHeader(length)
	}
	return record, "a record is of an unknown kind or size"
}

// textAt returns the string at a place in b, and where it ends. If that is past the end of b, the string is "".
func textAt(b []byte, at uint64) (text string, end uint64) {
	if at+4 > uint64(len(b)) {
		return "", at + 4
	}
	end = at + 4 + uint64(le.Uint32(b[at:]))
	if end <= uint64(len(b)) {
		text = string(b[at+4 : end])
	}
	return text, end
}

func (r *Reader) readHeader(length uint64) (problem string) {
	content, whole := r.take(&r.buffer, length)
	if !whole {
		return r.cut()
	}
	_, end := textAt(content, 0) // the profile
	r.Library, end = textAt(content, end)
	if end != length {
		return badLengths
	}
	return ""
}

// take reads the record at the offset into a buffer, and moves past it.
func (r *Reader) take(buffer *[]byte, length uint64) (content []byte, whole bool) {
	b := r.readInto(*buffer, r.offset, prefixSize+int(length))
	*buffer = b
	r.offset += int64(len(b))
	r.sum = checksum(r.sum, b)
	return b[min(prefixSize, len(b)):], len(b) == prefixSize+int(length)
}

// cut deals with a record that runs past the end.
func (r *Reader) cut() (problem string) {
	if r.closed {
		return "a record runs past the end of the file"
	}
	if r.err == nil {
		r.offset, r.err = r.size, ErrCut
	}
	return ""
}

// The places of a chunk's fields.
const (
	atFirst       = prefixSize
	atLast        = atFirst + 8
	atSize        = atLast + 8
	atSum         = atSize + 8
	atCompression = atSum + 4
	atStoredSize  = atCompression + 4
)

// chunkSize is the size of a chunk's records. ok is false unless head begins an uncompressed chunk whose three
// lengths agree.
func chunkSize(head []byte) (size uint64, ok bool) {
	if head[0] != opChunk {
		return 0, false
	}
	size = le.Uint64(head[atSize:])
	uncompressed := le.Uint32(head[atCompression:]) == 0 && le.Uint64(head[atStoredSize:]) == size
	return size, uncompressed && size <= MaxChunk && le.Uint64(head[1:]) == size+chunkHead-prefixSize
}

func (r *Reader) readChunk(head []byte) (problem string) {
	if len(head) < chunkHead {
		return r.cut()
	}
	compression, _ := textAt(head, atCompression)
	if compression == "zstd" || compression == "lz4" {
		r.err = ErrCompressed
		return ""
	}
	size, ok := chunkSize(head)
	if !ok {
		return badLengths
	}

	r.chunkOffset = r.offset + chunkHead
	r.chunk = r.readInto(r.chunk, r.chunkOffset, int(size))
	r.next = 0
	r.offset = r.chunkOffset + int64(len(r.chunk))
	r.sum = checksum(checksum(r.sum, head), r.chunk)
	r.unchecked = len(r.chunk) < int(size)
	if r.unchecked {
		return r.cut()
	}
	if checksum(0, r.chunk) != le.Uint32(head[atSum:]) {
		return "a chunk's checksum is wrong"
	}
	return checkRecords(r.chunk, le.Uint64(head[atFirst:]), le.Uint64(head[atLast:]))
}

// checkRecords holds a chunk's content to the times of its first and last message, which its checksum does not cover.
func checkRecords(chunk []byte, first, last uint64) (problem string) {
	earliest, latest := uint64(math.MaxUint64), uint64(0)
	for rest := chunk; len(rest) > 0; {
		record, whole := inner(rest)
		if !whole {
			return badLengths
		}
		rest = rest[len(record):]
		if isMessage(record) {
			earliest, latest = min(earliest, messageTime(record)), max(latest, messageTime(record))
		}
	}
	if earliest <= latest && (earliest != first || latest != last) {
		return "a chunk's times are not those of its messages"
	}
	return ""
}

func (r *Reader) readIndex(head []byte, length uint64) (problem string) {
	if len(head) < indexHead {
		return r.cut()
	}
	channel := le.Uint16(head[prefixSize:])
	size := uint64(le.Uint32(head[prefixSize+2:]))
	if length != size+indexHead-prefixSize || size > MaxChunk || size%indexEntry != 0 {
		return badLengths
	}
	content, whole := r.take(&r.buffer, length)
	if !whole {
		return r.cut()
	}
	for entry := content[indexHead-prefixSize:]; len(entry) > 0; entry = entry[indexEntry:] {
		time, offset := le.Uint64(entry), le.Uint64(entry[8:])
		record, _ := inner(r.chunk[min(offset, uint64(len(r.chunk))):])
		if !isMessage(record) || messageChannel(record) != channel || messageTime(record) != time {
			return "an index does not fit its chunk"
		}
	}
	return ""
}

func (r *Reader) readAttachment(length uint64) (record Record, problem string) {
	record.Offset = r.offset
	head := r.peek(r.offset+prefixSize, maxHead)
	name, at := textAt(head, 8+8) // after two times
	_, at = textAt(head, at)      // the media type
	record.Name = name
	at += 8 // the size of the data
	if at > min(length, maxHead) {
		return Record{}, badLengths
	}
	if at > uint64(len(head)) {
		return Record{}, r.cut()
	}
	size := le.Uint64(head[at-8:])
	if size > MaxAttachment || length != at+size+4 {
		return Record{}, badLengths
	}
	content, whole := r.take(new([]byte), length)
	if !whole {
		return Record{}, r.cut()
	}
	if checksum(0, content[:length-4]) != le.Uint32(content[length-4:]) {
		return Record{}, "the checksum of attachment " + record.Name + " is wrong"
	}
	record.Data = content[at : length-4]
	return record, ""
}

// readEnd checks the sums of the data section and of the summary, which between them cover the file.
func (r *Reader) readEnd(head []byte) (problem string) {
	const endSize, tail = prefixSize + 4, footerSize + len(Magic)
	if len(head) < endSize {
		return r.cut()
	}
	stated := le.Uint32(head[prefixSize:])
	start := r.offset + endSize
	footerAt := r.size - int64(tail)
	footer := r.readInto(nil, max(footerAt, start), tail)
	found := len(footer) == tail && footer[0] == opFooter && le.Uint64(footer[1:]) == footerSize-prefixSize
	if !found && !r.closed {
		return r.cut()
	}

	var sum uint32
	for at, end := start, footerAt+footerSize-4; at < end && r.err == nil; at += chunkTarget {
		sum = checksum(sum, r.peek(at, int(min(end-at, chunkTarget))))
	}
	if r.err != nil {
		return ""
	}
	r.offset, r.err = r.size, io.EOF
	switch {
	case !r.damaged && stated != r.sum:
		return "the checksum of all before this is wrong"
	case !found || !r.closed || sum != le.Uint32(footer[footerSize-4:]):
		return "the index that follows is wrong"
	}
	return ""
}
