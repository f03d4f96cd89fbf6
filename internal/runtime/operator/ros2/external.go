package ros2

import (
	"encoding/binary"
	"fmt"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/runtime/perception"
)

const (
	// layoutRoom is for the dimensions of a Float32MultiArray, with their labels, or for the header of an Image.
	layoutRoom = 1 << 10
	// rowRoom is for the padding at the end of each of an image's rows.
	rowRoom = 64
)

// external is the topic of one external term. It takes an array or an image, and is shown as its publishers have it.
type external struct {
	perception.Input
	commands *commands
	values   []float32

	array, image           *dds.Reader
	arrayType, imageType   string
	sawArray, sawImage     bool // among the publishers
	wrongType, wrongSize   *problem
	wrongShape, wrongPixel *problem
}

func (c *commands) subscribeExternal(n *node, in perception.Input, name string) error {
	arrays, images := floatArrayType.on(name), imageType.on(name)
	if _, taken := c.externals[arrays.Name]; taken {
		return fmt.Errorf("external term %q and another would both be read from %s; rename one", in.Name, name)
	}
	shape := fmt.Sprintf("%d pixels", in.Size)
	rows := in.Size // at most
	if in.Image != nil {
		shape = fmt.Sprintf("%d rows of %d pixels", in.Image.Height, in.Image.Width)
		rows = in.Image.Height
	}
	arrays.MaxSize = 4*in.Size + layoutRoom
	images.MaxSize = min(perception.MaxPixelSize*in.Size+rowRoom*rows+layoutRoom, dds.MaxSampleSize)
	e := &external{
		Input: in, commands: c, values: make([]float32, in.Size), arrayType: arrays.Type, imageType: images.Type,

		wrongType:  n.problems.add(wrongType, name, floatArrayType.name+" or "+imageType.name),
		wrongSize:  n.problems.add("a message on %s is ignored: it must have %d values", name, in.Size),
		wrongShape: n.problems.add("an image on %s is ignored: it must have %s", name, shape),
		wrongPixel: n.problems.add("an image on %s is ignored: its encoding must be %s", name,
			perception.EncodingNames),
	}
	e.array = n.subscribe(arrays, e.takeArray)
	e.image = n.subscribe(images, e.takeImage)
	e.show()
	c.externals[arrays.Name] = e
	return nil
}

func (e *external) takeArray(s dds.Sample) {
	count, err := decodeFloatArray(s.Payload, e.values)
	if err != nil || count != e.Size {
		e.wrongSize.report()
		return
	}
	e.supply(s)
}

func (e *external) takeImage(s dds.Sample) {
	m, err := decodeImage(s.Payload)
	encoding, known := perception.FindEncoding(m.encoding)
	if err == nil && !known {
		e.wrongPixel.report()
		return
	}
	if err != nil || !e.fits(&m, encoding) {
		e.wrongShape.report()
		return
	}
	var order binary.ByteOrder = binary.LittleEndian
	if m.bigEndian {
		order = binary.BigEndian
	}
	for row := range m.height {
		encoding.Decode(e.values[row*m.width:][:m.width], m.data[row*m.step:], order)
	}
	e.supply(s)
}

func (e *external) fits(m *image, encoding perception.Encoding) bool {
	if m.width*m.height != uint64(e.Size) || e.Image != nil && m.width != uint64(e.Image.Width) {
		return false
	}
	return m.step >= m.width*uint64(encoding.Size) && m.step*m.height <= uint64(len(m.data))
}

func (e *external) supply(s dds.Sample) {
	if e.commands.fresh(s) {
		// Its name and size are right. The controller judges the values.
		_ = e.commands.desk.SetExternal(e.Name, e.values)
	}
}

// see notes the type of one publisher.
func (e *external) see(ddsType []byte) {
	switch { // a switch on the string itself would copy it to the heap
	case string(ddsType) == e.arrayType:
		e.sawArray = true
	case string(ddsType) == e.imageType:
		e.sawImage = true
	default:
		e.wrongType.report()
	}
}

// show subscribes with the types that have been seen since the last call, or else with the term's natural one.
func (e *external) show() {
	if !e.sawArray && !e.sawImage {
		e.sawArray, e.sawImage = e.Image == nil, e.Image != nil
	}
	e.array.SetHidden(!e.sawArray)
	e.image.SetHidden(!e.sawImage)
	e.sawArray, e.sawImage = false, false
}
