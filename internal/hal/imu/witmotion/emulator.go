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
var periods = map[uint16]time.Duration{
	6: 20 * samplePeriod, 8: 4 * samplePeriod, 9: 2 * samplePeriod, rate200Hz: samplePeriod,
}

const (
	// slowFilterShare is how much of a step a first-order filter of 21 Hz passes in one sample.
	slowFilterShare = 0.48
	// magneticError is how far, in rad, the motors' magnets turn the heading of an IMU that uses its magnetometer.
	magneticError = 0.3
)

// Emulator is an IMU that was saved at 200 Hz, and has its factory's filter and fusion. It implements port.Device.
type Emulator struct {
	// KeepsRate makes it a model that takes a new rate only when that is saved and its power is cut.
	KeepsRate bool

	bench    *bus.Bench
	mounting bus.Mounting
	stream   bus.Stream

	unlocked                bool
	content, filter, fusion uint16
	period, next            time.Duration

	last     bus.Sample
	random   rand.PCG
	noise    [3]float32
	filtered [3]float32 // the gyro
}

// NewEmulator fixes an IMU to the bench's body.
func NewEmulator(bench *bus.Bench, mounting bus.Mounting) *Emulator {
	return &Emulator{bench: bench, mounting: mounting, content: neededContent, filter: filter21Hz, period: samplePeriod}
}

// Receive takes writes to the content, rate, filter and fusion registers, and never answers.
func (e *Emulator) Receive(_ time.Duration, in, reply []byte) []byte {
	e.stream.Feed(in, splitWrite, func(p []byte) {
		register, value := p[2], binary.LittleEndian.Uint16(p[3:])
		switch {
		case register == registerUnlock:
			e.unlocked = value == unlockKey
		case !e.unlocked:
		case register == registerContent:
			e.content = value
		case register == registerRate && periods[value] > 0 && !e.KeepsRate:
			e.period = periods[value]
		case register == registerFilter:
			e.filter = value
		case register == registerFusion:
			e.fusion = value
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

	// The accelerometer's last bits flicker, unless the plant is frozen, which shows in that it repeats itself while
	// it turns.
	if g := truth.Gyro; truth != e.last || g[0]*g[0]+g[1]*g[1]+g[2]*g[2] < 1e-8 {
		for i := range e.noise {
			e.noise[i] = float32(int(e.random.Uint64()%5)-2) * fullScale[0] / 32768
		}
	}
	e.last = truth
	for i, n := range e.noise {
		values[0][i] += n
	}

	e.distort(&values[1], &values[2])
	for kind, v := range values {
		if e.content>>(kind+1)&1 != 0 {
			out = appendFrame(out, kind, v)
		}
	}
	return out
}

// distort applies the filter and the fusion. A filter that is wider than the factory's counts as none.
func (e *Emulator) distort(gyro, angles *[3]float32) {
	if e.filter >= filter21Hz {
		for i, old := range e.filtered {
			gyro[i] = old + slowFilterShare*(gyro[i]-old)
		}
	}
	e.filtered = *gyro
	if e.fusion != withoutMagnetometer {
		angles[2] = float32(math.Remainder(float64(angles[2])+magneticError, 2*math.Pi))
	}
}
