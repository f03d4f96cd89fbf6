package chip

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// A simulator cannot serve I2C, SPI or a pin. It streams the body's motion and the
// stop circuit on a serial line, and the host runs its real driver on a Fake that feels them.
const (
	// FeedBaud is that line's rate.
	FeedBaud = 4_000_000

	// A frame is the header, a byte of flags, the values as float32s, and a CRC-32.
	feedHeader = "\xA5\x01" // the second byte is the format's number
	feedValues = 10         // the gyro, the acceleration and the quaternion
	feedSize   = len(feedHeader) + 1 + 4*feedValues + 4
	feedPeriod = 2 * time.Millisecond

	// The flags.
	stopOpen, imuDead = 1 << 0, 1 << 1

	// A feed that is silent for chipSilence stands for a dead chip, and for stopSilence a cut stop wire too.
	chipSilence, stopSilence = 20 * time.Millisecond, time.Second
	// maxFeedReads bounds one look at the line, so that a flood cannot hold the caller.
	maxFeedReads = 64
)

// StillRate, in rad/s, is the least at which a plant counts as turning. One that turns and yet repeats its state is
// frozen, and an emulated IMU's noise then freezes with it.
const StillRate = 1e-4

// Feeder is the simulator's end. It implements port.Device.
type Feeder struct {
	Bench    *bus.Bench
	Mounting bus.Mounting
	next     time.Duration
}

// Receive ignores the host.
func (*Feeder) Receive(_ time.Duration, _, reply []byte) []byte { return reply }

// Tick sends a frame when one is due.
func (f *Feeder) Tick(now time.Duration, out []byte) []byte {
	if now < f.next {
		return out
	}
	f.next = now - now%feedPeriod + feedPeriod
	state := f.Bench.State(now)
	if state == nil {
		return out
	}
	var flags byte
	if state.Faults&hal.FaultEmergencyStop != 0 {
		flags |= stopOpen
	}
	if state.Faults&hal.FaultIMU != 0 {
		flags |= imuDead
	}

	truth := bus.Sample{Quaternion: state.Quaternion, Gyro: state.Gyro, Acceleration: state.Acceleration}
	s := f.Mounting.ToSensor(truth)
	from := len(out)
	out = append(out, feedHeader...)
	out = append(out, flags)
	for _, values := range [][]float32{s.Gyro[:], s.Acceleration[:], s.Quaternion[:]} {
		for _, v := range values {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(v))
		}
	}
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out[from:]))
}

// Feed is the host's end. It implements bus.Stop.
type Feed struct {
	port.Conn
	clk    clock.Clock
	feel   func(Motion) // nil if no chip is attached
	stream bus.Stream
	in     [1024]byte

	last         Motion
	heard, felt  time.Duration
	open, opened bool // the stop circuit: now, and since Pressed
}

// NewFeed listens on conn, and has the fake, unless it is nil, feel what comes.
func NewFeed(conn port.Conn, clk clock.Clock, fake *Fake) *Feed {
	f := &Feed{Conn: conn, clk: clk, heard: clk.Now(), felt: clk.Now()}
	if fake != nil {
		fake.Before = f.Attach(fake.Feel)
	}
	return f
}

// Attach has an emulated chip feel what comes. The chip calls before at each transfer, and fails with its error.
func (f *Feed) Attach(feel func(Motion)) (before func() error) {
	f.feel = feel
	return func() error {
		f.drain()
		// Until the first frame the chip answers, however slow the simulator is to start.
		if f.last != (Motion{}) && f.clk.Now()-f.felt > chipSilence {
			return errNoAnswer
		}
		return nil
	}
}

// Pressed reports a stop since the last call.
func (f *Feed) Pressed() bool {
	f.drain()
	pressed := f.open || f.opened || f.clk.Now()-f.heard > stopSilence
	f.opened = false
	return pressed
}

func (f *Feed) drain() {
	for range maxFeedReads {
		n, err := f.Read(f.in[:], 0)
		if err != nil {
			return
		}
		f.stream.Feed(f.in[:n], splitFeed, f.take)
	}
}

func splitFeed(p []byte) int {
	switch {
	case !bus.Starts(p, feedHeader):
		return bus.Noise
	case len(p) < feedSize:
		return bus.Partial
	case crc32.ChecksumIEEE(p[:feedSize-4]) != binary.LittleEndian.Uint32(p[feedSize-4:]):
		return bus.Noise
	}
	return feedSize
}

func (f *Feed) take(frame []byte) {
	flags := frame[len(feedHeader)]
	f.heard = f.clk.Now()
	f.open = flags&stopOpen != 0
	f.opened = f.opened || f.open

	var v [feedValues]float64
	var sum float64
	for i := range v {
		v[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(frame[len(feedHeader)+1+4*i:])))
		sum += v[i]
	}
	finite := sum-sum == 0
	if f.feel == nil || flags&imuDead != 0 || !finite {
		return
	}

	m := Motion{
		Gyro:         geom.V([3]float64(v[:3])),
		Acceleration: geom.V([3]float64(v[3:6])),
		Orientation:  geom.Quat{W: v[6], X: v[7], Y: v[8], Z: v[9]},
	}
	if m != f.last || m.Gyro.Norm() < StillRate {
		f.feel(m)
	}
	f.last = m
	f.felt = f.heard
}
