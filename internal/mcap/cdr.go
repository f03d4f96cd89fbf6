package mcap

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"
)

// cdrHeader says: plain CDR, little-endian. Alignment counts from its end.
const cdrHeader = "\x00\x01\x00\x00"

// CDR walks a message's fields to encode them, decode them, or write their ros2msg
// schema, so that one function per message keeps all three in step.
type CDR struct {
	bytes    []byte
	at       int // where decoding has got to
	decoding bool
	short    bool    // the message ended before its fields did
	schema   *schema // nil unless the schema is being written
}

// Encode begins a message at the start of buffer. Nothing allocates while it has room.
func (c *CDR) Encode(buffer []byte) { *c = CDR{bytes: append(buffer[:0], cdrHeader...)} }

// Encoded is the message so far.
func (c *CDR) Encoded() []byte { return c.bytes }

// Decode begins reading a message.
func (c *CDR) Decode(message []byte) {
	*c = CDR{bytes: message, decoding: true}
	c.short = string(c.next(len(cdrHeader), 1)) != cdrHeader
}

// Err reports a decoded message that was shorter or longer than its fields.
func (c *CDR) Err() error {
	if c.short || c.at != len(c.bytes) {
		return errors.New("a message does not fit its schema")
	}
	return nil
}

// Schema is the ros2msg definition of the message that visit walks.
func Schema(visit func(*CDR)) string {
	root := new(strings.Builder)
	c := CDR{bytes: []byte(cdrHeader), schema: &schema{open: []*strings.Builder{root}}}
	visit(&c)
	for i, name := range c.schema.names {
		fmt.Fprintf(root, "%s\nMSG: %s\n%s", strings.Repeat("=", 80), name, c.schema.texts[i])
	}
	return root.String()
}

// schema collects the definitions of a message and of those nested in it.
type schema struct {
	open  []*strings.Builder // from the outermost message to the one being walked
	names []string           // of the nested types
	texts []*strings.Builder // their definitions
}

func (c *CDR) declare(kind, name string) {
	if s := c.schema; s != nil {
		s.open[len(s.open)-1].WriteString(kind + " " + name + "\n")
	}
}

// Begin opens a nested message of a type such as "pkg/Name", which End closes.
func (c *CDR) Begin(name, kind string) {
	if s := c.schema; s != nil {
		c.declare(kind, name)
		text := new(strings.Builder)
		s.open = append(s.open, text)
		if !slices.Contains(s.names, kind) {
			s.names = append(s.names, kind)
			s.texts = append(s.texts, text)
		}
	}
}

// End closes what Begin opened.
func (c *CDR) End() {
	if s := c.schema; s != nil {
		s.open = s.open[:len(s.open)-1]
	}
}

// next is the room for n bytes, or nil past the end of a message being decoded.
func (c *CDR) next(n, align int) []byte {
	if !c.decoding {
		at := aligned(len(c.bytes), align)
		c.bytes = slices.Grow(c.bytes, align+n)
		clear(c.bytes[len(c.bytes):at])
		c.bytes = c.bytes[:at+n]
		return c.bytes[at:]
	}
	at := aligned(c.at, align)
	c.short = c.short || n > len(c.bytes)-at
	if c.short {
		return nil
	}
	c.at = at + n
	return c.bytes[at:c.at]
}

// aligned is the first place from at on that is a multiple of align past the header. align is a power of two.
func aligned(at, align int) int { return at + (len(cdrHeader)-at)&(align-1) }

// Integer is a type whose size is the same on every CPU.
type Integer interface {
	~uint8 | ~uint16 | ~uint32 | ~int32 | ~int64
}

// Int walks an integer.
func Int[T Integer](c *CDR, name string, v *T) {
	if c.schema != nil {
		kind := "uint"
		if signed := ^T(0) < 0; signed {
			kind = "int"
		}
		c.declare(fmt.Sprint(kind, 8*unsafe.Sizeof(*v)), name)
	}
	integer(c, v)
}

func integer[T Integer](c *CDR, v *T) {
	var word [8]byte
	size := int(unsafe.Sizeof(*v))
	b := c.next(size, size)
	if c.decoding {
		copy(word[:], b)
		*v = T(le.Uint64(word[:]))
	} else {
		le.PutUint64(word[:], uint64(*v))
		copy(b, word[:])
	}
}

// Constants names the values 0, 1, ... of the uint8 field that follows, for viewers to show.
func (c *CDR) Constants(prefix string, names []string) {
	for i := 0; c.schema != nil && i < len(names); i++ {
		c.declare("uint8", fmt.Sprintf("%s=%d", strings.ToUpper(prefix+"_"+names[i]), i))
	}
}

// Bool walks a flag.
func (c *CDR) Bool(name string, v *bool) {
	c.declare("bool", name)
	var b uint8
	if *v {
		b = 1
	}
	integer(c, &b)
	if c.decoding {
		*v = b != 0
	}
}

// Float walks one number.
func (c *CDR) Float(name string, v *float32) { c.Floats(unsafe.Slice(v, 1), name) }

// Floats walks one field for each value; names has at least as many.
func (c *CDR) Floats(values []float32, names ...string) {
	for i := 0; c.schema != nil && i < len(values); i++ {
		c.declare("float32", names[i])
	}
	c.floats(values)
}

func (c *CDR) floats(values []float32) {
	b := c.next(4*len(values), 4)
	for i := range len(b) / 4 {
		if c.decoding {
			values[i] = math.Float32frombits(le.Uint32(b[4*i:]))
		} else {
			le.PutUint32(b[4*i:], math.Float32bits(values[i]))
		}
	}
}

// count walks the length of a sequence, which must fit in what is left of the message.
func (c *CDR) count(n, elementSize int) int {
	count := uint32(n)
	integer(c, &count)
	if c.decoding && uint64(count)*uint64(elementSize) > uint64(len(c.bytes)-c.at) {
		c.short, count = true, 0
	}
	return int(count)
}

// List walks a sequence of numbers. Decoding reuses the slice.
func (c *CDR) List(name string, v *[]float32) {
	c.declare("float32[]", name)
	n := c.count(len(*v), 4)
	if c.decoding {
		*v = slices.Grow((*v)[:0], n)[:n]
	}
	c.floats(*v)
}

// Bytes walks a sequence of bytes. Decoding reuses the slice.
func (c *CDR) Bytes(name string, v *[]byte) {
	c.declare("uint8[]", name)
	b := c.next(c.count(len(*v), 1), 1)
	if c.decoding {
		*v = append((*v)[:0], b...)
	} else {
		copy(b, *v)
	}
}

// String walks a text. Decoding allocates only when it has changed.
func (c *CDR) String(name string, v *string) {
	c.declare("string", name)
	b := c.next(c.count(len(*v)+1, 1), 1)
	if !c.decoding {
		n := copy(b, *v)
		b[n] = 0 // the length counts this too
		return
	}
	text := b[:max(len(b)-1, 0)]
	if string(text) != *v {
		*v = string(text)
	}
}
