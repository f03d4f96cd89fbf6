package witmotion

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// periods is by the code in the rate register.
var periods = map[uint16]time.Duration{6: 20 * samplePeriod, 8: 4 * samplePeriod, 9: 2 * samplePeriod, rate200Hz: samplePeriod}

// Emulator is an IMU that is already set to 200 Hz. It implements port.Device.
type Emulator struct {
	bench    *bus.Bench
	mounting bus.Mounting
	stream   bus.Stream

	unlocked     bool
	content      uint16
	period, next time.Duration

	last   bus.Sample
	random rand.PCG
	noise  [3]float32
}

// NewEmulator fixes an IMU to the bench's body.
func NewEmulator(bench *bus.Bench, mounting bus.Mounting) *Emulator {
	return &Emulator{bench: bench, mounting: mounting, content: neededContent, period: samplePeriod}
}

// Receive takes writes to the content and rate registers, and never answers.
func (e *Emulator) Receive(_ time.Duration, in, reply []byte) []byte {
	e.stream.Feed(in, splitWrite, func(p []byte) {
		switch value := binary.LittleEndian.Uint16(p[3:]); {
		case p[2] == registerUnlock:
			e.unlocked = value == unlockKey
		case e.unlocked && p[2] == registerContent:
			e.content = value
		case e.unlocked && p[2] == registerRate && periods[value] > 0:
			e.period = periods[value]
		}
	})
	return reply
}

// Tick sends a sample when one is due. A plant whose IMU has failed, or reads NaN, sends nothing.
func (e *Emulator) Tick(now time.Duration, out []byte) []byte {
	if now < e.next {
		return out
	}
	e.next = now - now%e.period + e.period
	state := e.bench.State(now)
	if state == nil || state.Faults&hal.FaultIMU != 0 {
		return out
	}
	truth := bus.Sample{Quaternion: state.Quaternion, Gyro: state.Gyro, Acceleration: state.Acceleration}
	s := e.mounting.ToSensor(truth)
	values := [3][3]float32{s.Acceleration, s.Gyro, bus.Angles(s.Quaternion)}
	for _, v := range values {
		if math.IsNaN(float64(v[0] + v[1] + v[2])) {
			return out
		}
	}
	// The accelerometer's last bits flicker. A plant that repeats itself while it turns is frozen, and they freeze with it.
	if g := truth.Gyro; truth != e.last || g[0]*g[0]+g[1]*g[1]+g[2]*g[2] < 1e-8 {
		for i := range e.noise {
			e.noise[i] = float32(int(e.random.Uint64()%5)-2) * fullScale[0] / 32768
		}
	}
	e.last = truth
	for i, n := range e.noise {
		values[0][i] += n
	}
	for kind, v := range values {
		if e.content>>(kind+1)&1 != 0 {
			out = appendFrame(out, kind, v)
		}
	}
	return out
}
