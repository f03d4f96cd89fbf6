package bno085

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

func TestTheMakersRequests(t *testing.T) {
	ours := map[string]request{
		"reset":                            requests[stepReset],
		"product id":                       requests[stepIdentify],
		"calibrate the accelerometer only": requests[stepCalibrate],
		"game rotation vector every 5 ms":  requests[stepRotation],
		"gyro every 5 ms":                  requests[stepGyro],
		"accelerometer every 10 ms":        requests[stepAcceleration],
		// The driver never asks this, so only its header and framing are ours.
		"ask for the game rotation vector's rate":        {channelControl, []byte{0xFE, idGameRotation}},
		"game rotation vector off":                       featureRequest(idGameRotation, 0),
		"gyro-integrated rotation vector every 2.5 ms":   featureRequest(idGyroRotation, 2500*time.Microsecond),
		"gyro every 32.125 ms: both bytes need escaping": featureRequest(idGyro, 32125*time.Microsecond),
		"accelerometer every 60 ms, as the first write":  featureRequest(idAcceleration, 60*time.Millisecond),
	}
	var conversation sequences
	for _, v := range bustest.Vectors[struct {
		Name, Origin string
		Hex          bustest.Hex
		UART         bustest.Hex `json:"uart_hex"`
	}](t, "bno085.json", "requests") {
		if v.Origin == "manual" {
			conversation = sequences{}
		}
		packet := conversation.appendPacket(nil, ours[v.Name])
		bustest.Same(t, v.Name, packet, v.Hex)
		bustest.Same(t, v.Name+", framed", appendFrame(nil, protocolPacket, packet), v.UART)
	}
}

// event is in the vectors' terms.
type event struct {
	Event                      string
	Report, Sequence, Accuracy byte
	Time                       int64 `json:"time_us"`
	Interval                   int64 `json:"interval_us"`
	ResetCause                 byte  `json:"reset_cause"`
	Version                    string
	Part, Build                uint32

	Quaternion  [4]float32 `json:"quat_wxyz"`
	Gyro, Accel [3]float32
}

func events(channel byte, body []byte) (all []event) {
	switch {
	case body == nil:
	case channel == channelReset:
		h := newHub(0)
		h.take(channel, body, 0)
		if h.step == stepIdentify {
			all = append(all, event{Event: "reset"})
		}
	case channel == channelControl:
		for r, rest := cutReport(body, &controlSizes); r != nil; r, rest = cutReport(rest, &controlSizes) {
			switch r[0] {
			case idFeatureAnswer:
				all = append(all, event{Event: "feature", Report: r[1], Interval: featureInterval(r).Microseconds()})
			case idProductAnswer:
				p := decodeProduct(r)
				version := fmt.Sprintf("%d.%d.%d", p.Major, p.Minor, p.Patch)
				all = append(all, event{ResetCause: p.ResetCause, Version: version, Part: p.Part, Build: p.Build})
			}
		}
	default:
		eachMeasurement(channel, body, func(m measurement) {
			all = append(all, event{
				Report: m.id, Sequence: m.sequence, Accuracy: m.accuracy, Time: m.offset.Microseconds(),
				Quaternion: m.Orientation.Narrow(), Gyro: m.Gyro.Narrow(), Accel: m.Acceleration.Narrow(),
			})
		})
	}
	return all
}

func TestTheMakersReports(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		Name      string
		Transfers []bustest.Hex
		UART      bustest.Hex `json:"uart_hex"`
		Events    []event
	}](t, "bno085.json", "received") {
		var a assembler
		var d deframer
		var overI2C, overUART []event
		for _, transfer := range v.Transfers {
			overI2C = append(overI2C, events(a.add(transfer))...)
		}
		for _, b := range v.UART {
			overUART = append(overUART, events(framedPacket(d.add(b)))...)
		}
		if !slices.Equal(overI2C, v.Events) || v.UART != nil && !slices.Equal(overUART, v.Events) {
			t.Errorf("%s:\n I2C %+v\nUART %+v\nwant %+v", v.Name, overI2C, overUART, v.Events)
		}
	}
}

func TestTheMakersQuestionOfRoom(t *testing.T) {
	v := bustest.Vectors[struct {
		UART bustest.Hex `json:"uart_hex"`
	}](t, "bno085.json", "uart_control")
	bustest.Same(t, "the question", roomQuestion, v[0].UART)
	var d deframer
	room := 0
	for _, b := range v[1].UART {
		room += framedRoom(d.add(b))
	}
	if room != 256 {
		t.Errorf("there is room for %d bytes", room)
	}
}

var levelPacket = []byte{0x15, 0, 3, 0, idTimeBase, 0, 0, 0, 0, idGameRotation, 0, 3, 0, 20: 0x40}

func TestAFrameThatLostAByteIsDroppedAndTheNextIsWhole(t *testing.T) {
	frame := appendFrame(nil, protocolPacket, levelPacket)
	for lost := 1; lost < len(frame)-1; lost++ {
		var d deframer
		found := 0
		for _, b := range slices.Concat(frame[:lost], frame[lost+1:], frame) {
			found += len(events(framedPacket(d.add(b))))
		}
		if found != 1 {
			t.Errorf("without byte %d, %d reports were found", lost, found)
		}
	}
}

// FuzzFrames wants any bytes to survive framing, and a sound frame to be found after any bytes.
func FuzzFrames(f *testing.F) {
	f.Add(appendFrame(nil, protocolPacket, levelPacket))
	f.Add([]byte{flag, escape, flag, escape, escape})
	f.Fuzz(func(t *testing.T, in []byte) {
		content := in[:min(len(in), maxPacket)]
		var d deframer
		var last []byte
		for _, b := range appendFrame(slices.Clone(in), protocolPacket, content) {
			last = d.add(b)
			events(framedPacket(last))
		}
		if len(last) == 0 || !bytes.Equal(last[1:], content) {
			t.Errorf("the last frame is %x", last)
		}
	})
}

// FuzzTransfers cuts its input into reads, and wants a sound packet to be found after them.
func FuzzTransfers(f *testing.F) {
	f.Add(levelPacket, uint8(4))
	f.Add(bytes.Repeat([]byte{0xFF}, 32), uint8(32))
	f.Fuzz(func(t *testing.T, in []byte, size uint8) {
		var a assembler
		for transfer := range slices.Chunk(in, int(size)+1) {
			events(a.add(transfer))
		}
		if _, body := a.add(levelPacket); !bytes.Equal(body, levelPacket[headerSize:]) {
			t.Errorf("the last packet is %x", body)
		}
	})
}

// FuzzReports wants no sample that cannot be true, at any step of the conversation.
func FuzzReports(f *testing.F) {
	whole := slices.Concat(levelPacket[headerSize:], []byte{idGyro, 9: 1}, []byte{idAcceleration, 9: 9})
	f.Add(byte(channelReports), whole)
	f.Add(byte(channelControl), appendFeature(nil, idFeatureAnswer, idGyro, time.Millisecond))
	f.Fuzz(func(t *testing.T, channel byte, body []byte) {
		for step := range stepMeasure + 1 {
			h := &hub{step: step}
			h.take(channel, body, time.Second)
			h.next(time.Minute)
			s, whole := h.sampler.sample()
			m := h.sampler.motion
			length := dot(m.Orientation, m.Orientation)
			if whole && (s.At > time.Second || length < 0.97 || length > 1.03 || !within(m.Gyro, maxRate)) {
				t.Errorf("the sample is %+v", s)
			}
		}
	})
}

func FuzzEmulator(f *testing.F) {
	f.Add(appendFrame(slices.Clone(roomQuestion), protocolPacket, new(sequences).appendPacket(nil, requests[stepGyro])))
	f.Fuzz(func(t *testing.T, in []byte) {
		u := NewUARTChip(bustest.Bench(t), [4]float32{})
		var out []byte
		for i := range in {
			now := time.Duration(i) * time.Millisecond
			out = u.Receive(now, in[i:i+1], u.Tick(now, out))
		}
		var d deframer
		for _, b := range out {
			frame := d.add(b)
			if _, body := framedPacket(frame); len(frame) > 0 && body == nil && framedRoom(frame) == 0 {
				t.Errorf("the chip sent %x", frame)
			}
		}
	})
}
