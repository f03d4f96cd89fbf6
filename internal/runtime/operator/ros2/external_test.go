package ros2

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

const depthTopic = "/trot/external/depth"

func imagePayload(height, width, step uint32, encoding string, order binary.ByteOrder, pixels any) []byte {
	data := must.Get(binary.Append(nil, order, pixels))
	e := cdr.Encode(nil)
	header{frame: "camera"}.encode(&e)
	e.Uint32(height)
	e.Uint32(width)
	e.String(encoding)
	e.Uint8(map[binary.ByteOrder]uint8{binary.BigEndian: 1}[order])
	e.Uint32(step)
	e.Count(len(data))
	e.Bytes(data)
	return e.Data()
}

func TestImages(t *testing.T) {
	r := newRig(t, Options{}, recordtest.Seeing(recordtest.Depth(2, 3)))
	camera := r.publisher(imageType.on(depthTopic))
	little, big, nan := binary.LittleEndian, binary.BigEndian, float32(math.NaN())
	want := []float32{0.5, 0, 1, 2, 3, 4}
	for name, payload := range map[string][]byte{
		"millimetres": imagePayload(3, 2, 4, "16UC1", little, []uint16{500, 0, 1000, 2000, 3000, 4000}),
		"big-endian":  imagePayload(3, 2, 4, "mono16", big, []uint16{500, 0, 1000, 2000, 3000, 4000}),
		"padded rows": imagePayload(3, 2, 12, "32FC1", little, []float32{0.5, nan, 9, 1, 2, 9, 3, 4, 9}),
	} {
		must.Get(0, r.session.Desk.SetExternal("depth", make([]float32, 6)))
		must.Get(0, camera.Write(payload))
		if got := r.run(moment, nil).In.External[0].Values; !slices.Equal(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
	r.expectWarnings()

	for _, payload := range [][]byte{
		imagePayload(2, 3, 6, "16UC1", little, make([]uint16, 6)), // on its side
		imagePayload(3, 2, 4, "16UC1", little, make([]uint16, 5)),
		imagePayload(3, 2, 2, "16UC1", little, make([]uint16, 6)),
		imagePayload(3, 2, math.MaxUint32, "16UC1", little, make([]uint16, 6)),
		imagePayload(3, 2, 6, "rgb8", little, make([]uint8, 18)),
	} {
		must.Get(0, camera.Write(payload))
		if got := r.run(moment, nil).In.External[0].Values; !slices.Equal(got, want) {
			t.Errorf("a bad image gave %v", got)
		}
	}
	r.expectWarnings("3 rows of 2 pixels", "its encoding must be 16UC1")
}

func TestATermTakesTheTypeThatIsPublished(t *testing.T) {
	r := newRig(t, Options{}, recordtest.Seeing(recordtest.Depth(2, 1), recordtest.Scan()))
	arrays := r.publisher(floatArrayType.on(depthTopic))
	images := r.publisher(imageType.on("/trot/external/height_scan"))
	arrays.supply(0, 1, 2)
	must.Get(0, images.Write(imagePayload(2, 3, 12, "32FC1", binary.LittleEndian, []float32{-1, 2, 3, 4, 5, 6})))
	if got := r.run(moment, nil).In.External; got[0].Values[1] != 2 || got[1].Values[0] != -1 {
		t.Errorf("got %v", got)
	}
	r.expectWarnings()
	r.publisher(stringType.on(depthTopic))
	r.expectWarnings("Float32MultiArray or sensor_msgs/msg/Image")
}

func TestADepthCameraAllocatesNothing(t *testing.T) {
	r := newRig(t, Options{}, recordtest.Seeing(recordtest.Depth(128, 128)))
	camera := r.publisher(imageType.on(depthTopic))
	payload := imagePayload(128, 128, 4*128, "32FC1", binary.LittleEndian, slices.Repeat([]float32{1.5}, 128*128))
	publish := func() { must.Get(0, camera.Write(payload)) }
	_ = r.session.Desk.Request(control.RequestStand)
	r.run(4*time.Second, nil)
	r.run(moment, publish)
	_ = r.session.Desk.Request(control.RequestWalk)
	if out := r.run(moment, publish).Out; out.Mode != control.ModePolicy ||
		out.Observation[len(out.Observation)-1] != 1.5 {
		t.Fatalf("the mode is %v", out.Mode)
	}
	if n := testing.AllocsPerRun(10, func() { r.run(moment, publish) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
	if fault := r.run(300*time.Millisecond, nil).Out.Fault; fault.Code != control.FaultExternalStale {
		t.Errorf("without frames, the fault is %v", fault)
	}
}
