package bno085

import (
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// minByteGap is what the chip needs between bytes. It loses any that come sooner.
	minByteGap = 100 * time.Microsecond
	// emulatedRoom is how many bytes it says that it can take.
	emulatedRoom = 256
	// stall is a gap that only a busy computer causes. Bytes that were written apart then arrive together.
	stall = 1500 * time.Microsecond
)

// UARTChip is a Chip on a serial line, fixed to a bench's body. It implements port.Device.
type UARTChip struct {
	*Chip
	bench    *bus.Bench
	mounting bus.Mounting

	deframer deframer
	// readyAt is when it can take another byte, and lookedAt when it last ran.
	readyAt, lookedAt time.Duration
	// offered says that room was asked for since the last packet.
	offered bool
	last    bus.Sample
	packet  [maxPacket]byte
}

// NewUARTChip switches a chip on.
func NewUARTChip(bench *bus.Bench, mounting bus.Mounting) *UARTChip {
	return &UARTChip{Chip: NewChip(), bench: bench, mounting: mounting}
}

// Receive answers the question of room at once, and requests at the next Tick.
func (u *UARTChip) Receive(now time.Duration, in, reply []byte) []byte {
	// After a stall of the emulator, it takes a byte for each millisecond that it has missed.
	allowed := 1
	if away := now - u.lookedAt; away > stall {
		allowed += int(away / time.Millisecond)
	} else if now < u.readyAt {
		allowed = 0
	}
	u.readyAt, u.lookedAt = now+minByteGap, now
	for _, b := range in[:min(len(in), allowed)] {
		frame := u.deframer.add(b)
		if len(frame) == 1 && frame[0] == protocolRoom && !u.booting {
			u.offered = true
			reply = appendFrame(reply, protocolRoom, le.AppendUint16(u.packet[:0], emulatedRoom))
		}
		if channel, body := framedPacket(frame); body != nil && u.offered {
			u.offered = false
			u.obey(channel, body, now)
		}
	}
	return reply
}

// Tick sends what is due. A plant whose IMU has failed, or reads NaN, measures nothing.
func (u *UARTChip) Tick(now time.Duration, out []byte) []byte {
	u.lookedAt = now
	u.feel(u.bench.State(now))
	u.advance(now)
	for len(u.outbox) > 0 {
		n := u.transfer(u.packet[:])
		out = appendFrame(out, protocolPacket, u.packet[:n])
	}
	return out
}

func (u *UARTChip) feel(state *hal.State) {
	if state == nil || state.Faults&hal.FaultIMU != 0 {
		u.felt = false
		return
	}
	truth := bus.Sample{Quaternion: state.Quaternion, Gyro: state.Gyro, Acceleration: state.Acceleration}
	s := u.mounting.ToSensor(truth)
	m := chip.Motion{
		Gyro: geom.Widen(s.Gyro), Acceleration: geom.Widen(s.Acceleration), Orientation: geom.Q(s.Quaternion),
	}
	u.felt = !math.IsNaN(m.Gyro.Norm() + m.Acceleration.Norm() + dot(m.Orientation, m.Orientation))
	// A plant that repeats itself while it turns is frozen, and the chip's noise freezes with it.
	if u.felt && (truth != u.last || m.Gyro.Norm() < chip.StillRate) {
		u.Feel(m)
	}
	u.last = truth
}
