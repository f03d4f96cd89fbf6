package calibrate

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
)

const (
	// A reading is the mean of readingStates states, to even out noise. They must come within readingTimeout.
	readingStates  = 10
	readingTimeout = 5 * time.Second
	// maxWobble is what a hand that holds still may do meanwhile.
	maxWobble = 3 * degree
	// A state older than maxAge may be from before the user's move.
	maxAge = 200 * time.Millisecond
	// maxUpError is how far from unit length the way up may be. It only tells an attitude from nonsense.
	maxUpError = 0.3
)

// Whether the robot must keep still during a reading.
const (
	heldStill = true
	mayMove   = false
)

// reading is in terms that the file's directions, zeros and mounting do not touch.
// Motors are known by the joint that the file gives them to.
type reading struct {
	// angle is what each motor reads, divided by its gear. It has no jumps, and raw is the same with them.
	angle, raw [hal.MaxJoints]float64
	up         geom.Vec // in the IMU's axes
}

// watch keeps the robot limp, and follows its motors.
type watch struct {
	robot  *config.Robot
	device hal.Robot
	clk    clock.Clock
	period time.Duration
	limp   bool
	now    reading
	known  bool
}

// tick takes one period. Its error says why the reading is not new.
func (w *watch) tick() error {
	defer w.clk.SleepUntil(w.clk.Now() + w.period)
	var s hal.State
	err := w.device.Read(&s)
	if w.limp {
		err = errors.Join(err, w.device.Write(&hal.Command{Drive: hal.Limp}))
	}
	if err != nil {
		return fmt.Errorf("%w; check its power and cables", err)
	}

	h := &w.robot.Hardware
	for i, m := range h.Motors {
		if bus.Unheard(s.Motor[i]) || !fmath.Finite(s.Position[i]) {
			return fmt.Errorf("the motor at %s gives no reading; check its power, its cable and its id", h.Address(m))
		}
	}
	for i, m := range h.Motors {
		raw := direction(m)*float64(s.Position[i]) + float64(m.Zero)
		step := raw - w.now.raw[i]
		if w.known && h.Traits(m).Wraps {
			step = math.Remainder(step, rotorTurn(m))
		}
		w.now.angle[i] += step
		w.now.raw[i] = raw
	}
	w.known = true

	q := h.Mounting.ToSensor(bus.Sample{Quaternion: s.Quaternion}).Quaternion
	w.now.up = quat(q).Mat().Z
	if s.Faults&hal.FaultIMU != 0 || !(math.Abs(w.now.up.Norm()-1) < maxUpError) {
		return errors.New("the IMU is silent or frozen; check its power and its wiring")
	}
	if s.Age > maxAge {
		return fmt.Errorf("the readings are %v old; see what `trot doctor` says", s.Age.Round(time.Millisecond))
	}
	return nil
}

// read waits for a run of states. With still set, nothing may move during it.
func (w *watch) read(still bool) (mean reading, err error) {
	var first reading
	problem := errors.New("the robot answers too seldom; see what `trot doctor` says")
	end := w.clk.Now() + readingTimeout
	for n := 0; n < readingStates; {
		if w.clk.Now() > end {
			return mean, problem
		}
		if err := w.tick(); err != nil {
			problem = err
			continue
		}

		moved := w.now.up.Sub(first.up).Norm()
		for i, a := range w.now.angle {
			moved = max(moved, math.Abs(a-first.angle[i]))
		}
		if n > 0 && still && moved > maxWobble {
			problem = errors.New("the robot does not keep still")
			n = 0
		}
		if n == 0 {
			first = w.now
			mean = reading{}
		}
		for i, a := range w.now.angle {
			mean.angle[i] += a / readingStates
		}
		mean.up = mean.up.Add(w.now.up)
		n++
	}

	for i := range mean.raw {
		mean.raw[i] = mean.angle[i] + w.now.raw[i] - w.now.angle[i]
	}
	mean.up = unit(mean.up)
	return mean, nil
}

func direction(m backend.Motor) float64 {
	if m.Reversed {
		return -1
	}
	return 1
}

// rotorTurn is one turn of the motor's encoder, at the joint.
func rotorTurn(m backend.Motor) float64 { return m.Turn() / float64(m.Gear) }
