package mcap

import (
	"encoding/binary"
	"hash/crc32"
)

// Magic begins every MCAP file, and ends one that was closed.
const Magic = "\x89MCAP0\r\n"

// Limits of one record, in bytes.
const (
	MaxChunk      = 64 << 20
	MaxAttachment = 1 << 30
)

const (
	opHeader byte = iota + 1
	opFooter
	opSchema
	opChannel
	opMessage
	opChunk
	opMessageIndex
	opChunkIndex
	opAttachment
	opAttachmentIndex
	opStatistics
	_ // metadata
	_ // metadata index
	opSummaryOffset
	opDataEnd
)

// The sizes of records' fixed parts. Each includes the prefix: an opcode and a length.
const (
	prefixSize  = 1 + 8
	messageHead = prefixSize + 2 + 4 + 8 + 8
	chunkHead   = prefixSize + 8 + 8 + 8 + 4 + 4 + 8
	indexHead   = prefixSize + 2 + 4
	indexEntry  = 8 + 8
	footerSize  = prefixSize + 8 + 8 + 4
)

var le = binary.LittleEndian

func checksum(sum uint32, b []byte) uint32 { return crc32.Update(sum, crc32.IEEETable, b) }

// fields builds records. Each method appends one field.
type fields []byte

func (f fields) u16(v uint16) fields  { return le.AppendUint16(f, v) }
func (f fields) u32(v uint32) fields  { return le.AppendUint32(f, v) }
func (f fields) u64(v uint64) fields  { return le.AppendUint64(f, v) }
func (f fields) text(s string) fields { return append(f.u32(uint32(len(s))), s...) }

// prefix starts a record whose content has size bytes.
func (f fields) prefix(op byte, size int64) fields { return append(f, op).u64(uint64(size)) }

func (f fields) record(op byte, content fields) fields {
	return append(f.prefix(op, int64(len(content))), content...)
}
