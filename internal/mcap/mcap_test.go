package mcap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// sample is a file of two attachments and four chunks, and its records in order.
func sample(t testing.TB) (file []byte, records []Record) {
	var b bytes.Buffer
	w := NewWriter(&b, "test", []Channel{{"/a", "p/msg/A", "uint8 a\n"}, {"/b", "p/msg/B", "uint8 b\n"}})
	attach := func(name, content string) {
		_ = w.Attach(name, "text/plain", 1, int64(len(content)), strings.NewReader(content))
		records = append(records, Record{Name: name, Data: []byte(content)})
	}
	attach("first", "some text")
	for i := range 12 {
		r := Record{Channel: uint16(1 + i%5/4), Data: fmt.Appendf(nil, "message %d.", i)}
		_ = w.Message(r.Channel, uint64(1000+i), r.Data)
		records = append(records, r)
		if i%3 == 2 {
			_ = w.Flush()
		}
	}
	attach("last", "more text")
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes(), records
}

func readAll(file []byte) (records []Record, damage int, end error) {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	for err == nil {
		var record Record
		if record, err = r.Next(); err == nil {
			record.Data = slices.Clone(record.Data)
			records = append(records, record)
		} else if errors.As(err, new(*Damage)) {
			damage, err = damage+1, nil
		}
	}
	return records, damage, err
}

func same(a, b Record) bool {
	return a.Channel == b.Channel && a.Name == b.Name && bytes.Equal(a.Data, b.Data)
}

func TestCutAtEveryByte(t *testing.T) {
	file, want := sample(t)
	for size := len(Magic); size <= len(file); size++ {
		whole := 0
		for _, r := range want {
			end := bytes.Index(file, r.Data) + len(r.Data)
			if r.Channel == 0 {
				end += 4 // its checksum
			}
			if end <= size {
				whole++
			}
		}
		wantEnd := ErrCut
		if size == len(file) {
			wantEnd = io.EOF
		}
		got, damage, end := readAll(file[:size])
		if !slices.EqualFunc(got, want[:whole], same) || damage > 0 || !errors.Is(end, wantEnd) {
			t.Fatalf("cut at %d of %d: %d records of %d, %d damaged, then %v",
				size, len(file), len(got), whole, damage, end)
		}
		// A power cut may leave zeros in place of the rest.
		got, damage, end = readAll(append(file[:size:size], make([]byte, 5000)...))
		if size < len(file) && (!slices.EqualFunc(got, want[:whole], same) || damage > 0 || !errors.Is(end, ErrCut)) {
			t.Fatalf("zeros from %d: %d records of %d, %d damaged, then %v", size, len(got), whole, damage, end)
		}
	}
}

func TestEveryFlippedByteIsReported(t *testing.T) {
	file, want := sample(t)
	firstChunk := bytes.Index(file, []byte("some text")) + 9 + 4
	lastAttachment := bytes.Index(file, []byte("last")) - prefixSize - 20
	for _, c := range []struct {
		name       string
		from, size int
	}{{"closed", 0, len(file)}, {"never closed", firstChunk, lastAttachment + 1}} {
		for at := c.from; at < c.size-1 || at == len(file)-1; at++ {
			for _, mask := range []byte{1, 2, 4, 0x80, 0xff} {
				bad := slices.Clone(file[:c.size])
				bad[at] ^= mask
				got, damage, end := readAll(bad)
				if damage == 0 && !errors.Is(end, ErrNotMCAP) {
					t.Fatalf("%s, byte %d ^ %#x: not reported; it ended with %v", c.name, at, mask, end)
				}
				for _, r := range got {
					if !slices.ContainsFunc(want, func(w Record) bool { return same(r, w) }) {
						t.Fatalf("%s, byte %d ^ %#x: misread as %+v", c.name, at, mask, r)
					}
				}
				if lost := len(want) - len(got); at >= len(Magic) && lost > 4 {
					t.Fatalf("%s, byte %d ^ %#x: %d records are lost, more than a chunk and an attachment",
						c.name, at, mask, lost)
				}
			}
		}
	}
}

func TestCompressedChunksAreNamed(t *testing.T) {
	chunk := fields{}.u64(0).u64(0).u64(100).u32(0).text("zstd").u64(8).u64(1)
	if _, _, end := readAll(fields(Magic).record(opChunk, chunk)); !errors.Is(end, ErrCompressed) {
		t.Errorf("got %v", end)
	}
}

func TestWritingAllocatesOnlyTheIndex(t *testing.T) {
	w, message := NewWriter(io.Discard, "test", []Channel{{Topic: "/a"}}), make([]byte, 1000)
	allocs := testing.AllocsPerRun(1, func() {
		for range 5000 {
			_, _ = w.Message(1, 1, message), w.Flush()
		}
	})
	if allocs > 12 {
		t.Errorf("%g allocations for 5000 chunks", allocs)
	}
}

type message struct {
	flag  bool
	wide  int64
	text  string
	small uint16
	x     float32
	list  []float32
	raw   []byte
}

func (m *message) visit(c *CDR) {
	c.Bool("flag", &m.flag)
	Int(c, "wide", &m.wide)
	c.String("text", &m.text)
	c.Begin("inner", "p/Inner")
	c.Constants("is", []string{"off", "on"})
	Int(c, "small", &m.small)
	c.Float("x", &m.x)
	c.End()
	c.List("list", &m.list)
	c.Bytes("raw", &m.raw)
}

func TestCDR(t *testing.T) {
	const encoded = "\x00\x01\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" + "\xfe\xff\xff\xff\xff\xff\xff\xff" +
		"\x03\x00\x00\x00ab\x00" +
		"\x00\x07\x00" + "\x00\x00\x00\x00\x80\x7f" + "\x01\x00\x00\x00\x00\x00\x80\x3f" + "\x01\x00\x00\x00\x09"
	var c CDR
	in, out := message{true, -2, "ab", 7, float32(math.Inf(1)), []float32{1}, []byte{9}}, message{}
	c.Encode(bytes.Repeat([]byte{0xaa}, 100))
	in.visit(&c)
	if string(c.Encoded()) != encoded {
		t.Errorf("encoded as %q", c.Encoded())
	}
	for size := range len(encoded) + 1 {
		c.Decode([]byte(encoded[:size]))
		out.visit(&c)
		if (c.Err() == nil) != (size == len(encoded)) {
			t.Errorf("decoding %d bytes: %v", size, c.Err())
		}
	}
	if fmt.Sprint(out) != fmt.Sprint(in) {
		t.Errorf("decoded as %v", out)
	}
	want := "bool flag\nint64 wide\nstring text\np/Inner inner\nfloat32[] list\nuint8[] raw\n" +
		strings.Repeat("=", 80) +
		"\nMSG: p/Inner\nuint8 IS_OFF=0\nuint8 IS_ON=1\nuint16 small\nfloat32 x\n"
	if got := Schema(in.visit); got != want {
		t.Errorf("the schema is:\n%s", got)
	}
}

func FuzzReader(f *testing.F) {
	file, _ := sample(f)
	f.Add(file)
	f.Add(file[:len(file)/3])
	f.Fuzz(func(t *testing.T, file []byte) {
		if records, damage, _ := readAll(file); len(records)+damage > len(file) {
			t.Errorf("%d records and %d damaged places in %d bytes", len(records), damage, len(file))
		}
		var c CDR
		c.Decode(file)
		new(message).visit(&c)
	})
}
